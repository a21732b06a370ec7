#include "app/cli/reading_run.hpp"

#include <fmt/core.h>

#include "app/cli/options.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "fs/host.hpp"

namespace fhash::app {
namespace {

Result<std::uint64_t> parse_rate(std::string_view word) {
    if (word.ends_with("/s")) word.remove_suffix(2);
    return parse_size(word);
}

std::string describe(const ReadContext::KernelTotal& total) {
    const std::uint64_t percent_full =
        100 * total.use.blocks / (total.use.steps * total.kernel.lanes);
    return std::string(total.algorithm->name) + " kernel " + std::string(total.kernel.name) + ": " +
           format_size(total.use.blocks * total.algorithm->block_size) + ", lanes " +
           std::to_string(percent_full) + "% full";
}

ReadOptions options_of(const ReadFlags& flags, const Console& console, Progress& progress) {
    ReadOptions options = flags.read;
    if (console.wants_progress()) options.progress = &progress;
    options.measures_serial_time = console.verbose();
    return options;
}

/// This bounds the cores that the run could use, however many there are.
std::string describe_serial_share(const ReadContext& context) {
    const Seconds serial = thread_cpu_time() - context.shared_time;
    const Seconds all = process_cpu_time();
    return fmt::format("serial share: {:.1f}% of the CPU time, {:.1f} of {:.1f} ms",
                       100 * (serial / all), 1e3 * serial.count(), 1e3 * all.count());
}

}  // namespace

Options ReadFlags::options() {
    return {
        whole_number("--jobs", read.jobs, 1, limits::jobs),
        kernel_option(read.kernel),
        choice<IoMethod>(
            "--io", read.io,
            {{"auto", IoMethod::automatic}, {"mmap", IoMethod::mmap}, {"read", IoMethod::read}}),
        flag("--idle", idle),
        parsed("--bwlimit", read.bytes_per_second, parse_rate),
    };
}

Option ReadFlags::no_cache_option() { return flag("--no-cache", read.bypass_cache); }

ReadingRun::ReadingRun(const ReadFlags& flags, Console& console)
    : console_(console), context_(options_of(flags, console, progress_), console.notify()) {
    if (flags.idle && !become_idle())
        console.say(Severity::warning, "--idle: the system refused the lower priority");
}

void ReadingRun::show_progress(ProgressBar::Goal goal) {
    bar_.reset();
    if (console_.wants_progress()) bar_.emplace(console_, progress_, std::move(goal));
}

void ReadingRun::finish(std::optional<Summary> summary) {
    bar_.reset();
    executor_.reset();
    console_.flush();
    for (const ReadContext::KernelTotal& total : context_.kernel_totals())
        console_.say(Severity::detail, describe(total));
    if (context_.has_high_latency())
        console_.say(Severity::detail, "high-latency file system: up to " +
                                           std::to_string(context_.threads()) +
                                           " requests were in flight");
    if (console_.verbose()) console_.say(Severity::detail, describe_serial_share(context_));
    if (!summary) return;
    if (const std::uint64_t bytes = context_.bytes_read(); bytes > 0) {
        const Seconds took = std::chrono::steady_clock::now() - began_;
        const auto rate = static_cast<std::uint64_t>(static_cast<double>(bytes) / took.count());
        summary->details.push_back(format_size(bytes) + " read in " + format_duration(took) + ", " +
                                   format_size(rate) + "/s");
    }
    console_.set_summary(std::move(*summary));
}

}  // namespace fhash::app
