// What the commands that read files share: their options, the executor, progress and statistics.
#pragma once

#include "app/terminal/console.hpp"
#include "app/terminal/progress_bar.hpp"
#include "base/units.hpp"
#include "pipeline/executor.hpp"

namespace fhash::app {

struct ReadFlags {
    Options options();
    Option no_cache_option();

    ReadOptions read;
    bool idle = false;
};

class ReadingRun {
public:
    ReadingRun(const ReadFlags& flags, Console& console);

    Executor& executor() { return executor_; }
    /// Shows a bar, on a terminal, until finish() or the next call.
    void show_progress(ProgressBar::Goal goal);
    /// For results that are printed in parts of a line, which the bar would draw over.
    void end_progress() { bar_.reset(); }
    /// Adds the time and rate to the summary, and hands it to the console. With -v, says which
    /// kernels were used.
    void finish(std::optional<Summary> summary);

private:
    Console& console_;
    Progress progress_;
    ReadContext context_;
    Executor executor_{context_};
    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
    std::optional<ProgressBar> bar_;
};

}  // namespace fhash::app
