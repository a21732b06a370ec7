#pragma once

#include <condition_variable>
#include <thread>

#include "app/terminal/console.hpp"
#include "base/units.hpp"
#include "entry/scope.hpp"
#include "pipeline/read_context.hpp"

namespace fhash::app {

/// Draws a run's progress from a thread of its own. A short job never sees it.
class ProgressBar {
public:
    /// How much there is to read. Without any of these, the bar shows only the amount and rate.
    struct Goal {
        /// Trees to add up in the background, once the job has lasted a moment.
        std::vector<std::string> paths;
        WalkOptions walk;
        std::size_t shards = 1;
        /// Or a slow way to tell, which is to give up once its argument says no.
        std::function<std::uint64_t(const std::function<bool()>& goes_on)> add_up;
        /// Or any other way to tell, called again and again; 0 while it is not known.
        std::function<std::uint64_t()> bytes;
        std::optional<Seconds> time_limit;
    };

    ProgressBar(Console& console, const ReadContext& context, Goal goal);
    ProgressBar(const ProgressBar&) = delete;
    ~ProgressBar();

private:
    using Clock = std::chrono::steady_clock;

    void run();
    /// Draws if that is due, or if told to wait, when it is. False once the bar is to end.
    bool tick(bool wait);
    void add_up_trees();
    std::string line() const;

    Console& console_;
    const ReadContext& context_;
    Goal goal_;
    Clock::time_point began_ = Clock::now();
    Clock::time_point next_draw_;
    std::uint64_t read_before_;
    std::uint64_t total_ = 0;

    std::mutex mutex_;
    std::condition_variable ended_;
    bool ending_ = false;
    std::thread thread_;
};

}  // namespace fhash::app
