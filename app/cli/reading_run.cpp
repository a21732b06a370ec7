#include "app/cli/reading_run.hpp"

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

}  // namespace

Options ReadFlags::options() {
    return {
        parsed("-j,--jobs", "N", "Threads to use (default: one for each CPU)", read.jobs,
               [](const std::string& word) { return parse_whole_number(word, 1, limits::jobs); }),
        kernel_option("Use only this kernel; 'fhash info' lists them", read.kernel),
        choice<IoMethod>(
            "--io", "METHOD", "How to read files", read.io,
            {{"auto", IoMethod::automatic}, {"mmap", IoMethod::mmap}, {"read", IoMethod::read}}),
        flag("--idle", "Use the CPU and disk only when they are free", idle),
        parsed("--bwlimit", "RATE", "Read at most this much a second, such as 50M",
               read.bytes_per_second, parse_rate),
    };
}

Option ReadFlags::no_cache_option() {
    return flag("--no-cache", "Read the disk, not the page cache", read.bypass_cache);
}

ReadingRun::ReadingRun(const ReadFlags& flags, Console& console)
    : console_(console), context_(flags.read, console.notify()) {
    if (flags.idle && !become_idle())
        console.say(Severity::warning, "--idle: the system refused the lower priority");
}

void ReadingRun::show_progress(ProgressBar::Goal goal) {
    if (console_.wants_progress()) bar_.emplace(console_, context_, std::move(goal));
}

void ReadingRun::finish(const std::string& summary, bool reports_rate) {
    bar_.reset();
    executor_.reset();
    console_.flush();
    for (const ReadContext::KernelTotal& total : context_.kernel_totals())
        console_.say(Severity::detail, describe(total));
    if (summary.empty()) return;
    const Seconds took = std::chrono::steady_clock::now() - began_;
    if (!reports_rate) return console_.say(Severity::note, summary);
    const auto rate =
        static_cast<std::uint64_t>(static_cast<double>(context_.bytes_read()) / took.count());
    console_.say(Severity::note, summary + " (" + format_size(context_.bytes_read()) + " read in " +
                                     format_duration(took) + ", " + format_size(rate) + "/s)");
}

}  // namespace fhash::app
