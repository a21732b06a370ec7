#pragma once

#include <condition_variable>
#include <thread>

#include "app/terminal/console.hpp"
#include "base/units.hpp"
#include "entry/scope.hpp"
#include "pipeline/progress.hpp"

namespace fhash::app {

/// Draws a run's progress from a thread of its own. A short job never sees it.
class ProgressBar {
public:
    /// How much there is to read in a phase that has no name. Where the total is not known, the
    /// bar shows only the amount and rate.
    struct Goal {
        /// Trees to add up in the background, once the job has lasted a moment.
        std::vector<std::string> paths;
        WalkOptions walk;
        std::size_t shards = 1;
        /// How often each of their bytes is read.
        std::size_t passes = 1;
        /// Or another slow estimate. It calls `keep_going` often, and stops if that returns false.
        std::function<std::uint64_t(const std::function<bool()>& keep_going)> estimate;
        std::optional<Seconds> time_limit;
    };

    ProgressBar(Console& console, Progress& progress, Goal goal);
    ProgressBar(const ProgressBar&) = delete;
    ~ProgressBar();

private:
    using Clock = std::chrono::steady_clock;

    void run();
    /// Redraws if it is time to; with `wait`, sleeps until then. False once the bar is to end.
    bool tick(bool wait);
    void estimate_total();
    std::string line() const;

    Console& console_;
    const Progress& progress_;
    Goal goal_;
    Clock::time_point next_draw_;
    std::uint64_t total_ = 0;

    std::mutex mutex_;
    std::condition_variable ended_;
    bool ending_ = false;
    std::thread thread_;
};

}  // namespace fhash::app
