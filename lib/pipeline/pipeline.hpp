// Hashes files on all cores and hands the results back in the order of submission.
//
// The submitting thread is also the one that takes the results, so callers need no locks, and it
// hashes too whenever it is far enough ahead, so N cores run N threads.
#pragma once

#include <concepts>
#include <deque>
#include <functional>

#include "pipeline/thread_group.hpp"
#include "pipeline/worker.hpp"

namespace fhash {

class UntypedPipeline {
public:
    UntypedPipeline(ReadContext& context, std::size_t job_size,
                    std::function<void(FileJob&)> deliver);
    UntypedPipeline(const UntypedPipeline&) = delete;
    /// Abandons whatever has not been delivered.
    ~UntypedPipeline();

    /// Delivers every result that is left. False if stop() has kept some back.
    bool finish();
    /// Nothing more is delivered; submit() and finish() return at once.
    void stop() { stopped_ = true; }
    bool stopped() const { return stopped_; }

    /// Called often on the submitting thread while it hashes or waits. May call stop().
    std::function<void()> on_tick;

protected:
    void submit(std::unique_ptr<FileJob> job);

private:
    void post_batch();
    void deliver_ready();
    void help();
    void work_until_closed();

    ReadContext& context_;
    std::function<void(FileJob&)> deliver_;
    std::size_t window_limit_;
    std::deque<Ticket> window_;  // submitted and not yet delivered
    std::vector<Ticket*> batch_;
    std::size_t files_submitted_ = 0;
    const Algorithm* last_algorithm_ = nullptr;
    bool stopped_ = false;

    WorkQueue queue_;
    Worker worker_;
    ThreadGroup threads_;
};

template <std::derived_from<FileJob> Job = FileJob>
class Pipeline : public UntypedPipeline {
public:
    /// `deliver` runs within submit() and finish(), and must call neither.
    Pipeline(ReadContext& context, std::function<void(Job&)> deliver)
        : UntypedPipeline(context, sizeof(Job), [deliver = std::move(deliver)](FileJob& job) {
              deliver(static_cast<Job&>(job));
          }) {}

    void submit(Job job) { UntypedPipeline::submit(std::make_unique<Job>(std::move(job))); }
};

}  // namespace fhash
