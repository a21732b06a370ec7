#include "app/terminal/progress_bar.hpp"

#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "app/terminal/wrap.hpp"
#include "walk/tree_source.hpp"

namespace fhash::app {
namespace {

constexpr std::chrono::milliseconds first_delay{300};
constexpr std::chrono::milliseconds redraw_interval{120};

}  // namespace

ProgressBar::ProgressBar(Console& console, Progress& progress, Goal goal)
    : console_(console),
      progress_(progress),
      goal_(std::move(goal)),
      next_draw_(Clock::now() + first_delay) {
    progress.begin_phase("", 0);
    try {
        thread_ = std::thread([this] { run(); });
    } catch (const std::system_error& error) {
        console.say(Severity::detail, std::string("no progress bar: ") + error.what());
    }
}

ProgressBar::~ProgressBar() {
    {
        const std::scoped_lock lock(mutex_);
        ending_ = true;
    }
    ended_.notify_one();
    if (thread_.joinable()) thread_.join();
    console_.hide_progress();
}

void ProgressBar::run() {
    try {
        if (tick(true)) estimate_total();
    } catch (const std::exception& error) {
        console_.say(Severity::detail, std::string("the time left is not known: ") + error.what());
    }
    while (tick(true)) {
    }
}

bool ProgressBar::tick(bool wait) {
    std::unique_lock lock(mutex_);
    if (wait) ended_.wait_until(lock, next_draw_, [&] { return ending_; });
    if (ending_) return false;
    if (Clock::now() >= next_draw_) {
        console_.show_progress(line());
        next_draw_ = Clock::now() + redraw_interval;
    }
    return true;
}

void ProgressBar::estimate_total() {
    if (goal_.estimate) {
        total_ = goal_.estimate([&] { return tick(false); });
        return;
    }
    if (goal_.paths.empty()) return;
    std::uint64_t total = 0;
    ReadContext context({.jobs = 1}, say_nothing);
    Executor executor(context);
    Resolver resolver;
    TreeSource tree(executor, {.scope = {.paths = goal_.paths, .walk = goal_.walk}}, say_nothing);
    for (Entries batch; !(batch = tree.next_batch()).empty();) {
        for (Entry& entry : batch) {
            if (!tick(false)) return;
            examine(entry, resolver, false);
            total +=
                entry.size.value_or(0) / std::max(entry.links, 1U);  // hard links are read once
        }
    }
    total_ = total / goal_.shards;
}

std::string ProgressBar::line() const {
    Progress::Phase phase = progress_.phase();
    if (phase.name.empty()) phase.done /= goal_.passes;
    const Seconds elapsed = Clock::now() - phase.began;
    const std::uint64_t total = phase.name.empty() ? total_ : phase.total;
    const auto done = static_cast<double>(phase.done);
    const bool has_total = total >= phase.done && total > 0;
    double part = has_total ? done / static_cast<double>(total) : 0;
    if (goal_.time_limit && elapsed < *goal_.time_limit)
        part = std::clamp(elapsed / *goal_.time_limit, part, 1.0);

    std::string text;
    if (phase.done > 0) {
        text = format_size(phase.done) + (has_total ? " of " + format_size(total) : "") + "  " +
               format_size(static_cast<std::uint64_t>(done / elapsed.count())) + "/s  ";
    } else if (part == 0 && elapsed > Seconds(1)) {
        text = "working for " + format_duration(elapsed);
    }
    if (part > 0) {
        const std::size_t bar_width = phase.name.empty() ? 20 : 10;
        std::string bar(static_cast<std::size_t>(part * static_cast<double>(bar_width)), '#');
        bar.resize(bar_width, '-');
        text = "[" + bar + "] " + std::to_string(static_cast<int>(100 * part)) + "%  " + text +
               format_duration(elapsed * (1 - part) / part) + " left";
    }
    if (!phase.name.empty()) text = std::string(phase.name) + ' ' + text;
    return text.substr(0, terminal_width(STDERR_FILENO) - 1);
}

}  // namespace fhash::app
