#pragma once

#include <deque>

#include "hash/batch.hpp"
#include "pipeline/file_reader.hpp"

namespace fhash {

/// One thread's schedulers, one for each algorithm that it has met.
class Schedulers {
public:
    explicit Schedulers(ReadContext& context) : context_(context) {}
    Schedulers(const Schedulers&) = delete;
    ~Schedulers() {
        for (const Scheduler& scheduler : all_) context_.record(scheduler);
    }

    Scheduler& of(const Algorithm& algorithm) {
        for (Scheduler& scheduler : all_) {
            if (&scheduler.choice().algorithm() == &algorithm) return scheduler;
        }
        return all_.emplace_back(context_.choice(algorithm));
    }

    /// Runs one kernel for a bounded time. False if no lane is live.
    ///
    /// It takes the algorithm whose lanes are fullest. The others' fill meanwhile; taking turns
    /// would run wide kernels nearly empty.
    bool step() {
        for (Scheduler& scheduler : all_) {
            if (current_ == nullptr || scheduler.fullness() > current_->fullness())
                current_ = &scheduler;
        }
        if (current_ == nullptr || current_->idle()) return false;
        current_->step();
        return true;
    }

    /// Puts off a small file's tree hash, so that the leaves of several files share the lanes.
    /// `content` and `digest` must stay until catch_up().
    void defer(const Algorithm& algorithm, Bytes content, Digest& digest) {
        if (deferred_algorithm_ != &algorithm) catch_up();
        deferred_algorithm_ = &algorithm;
        deferred_contents_.push_back(content);
        deferred_digests_.push_back(&digest);
    }

    void catch_up() {
        if (deferred_contents_.empty()) return;
        std::vector<Digest> digests(deferred_contents_.size());
        hash_each(of(*deferred_algorithm_), deferred_contents_, digests);
        for (std::size_t i = 0; i < digests.size(); ++i) *deferred_digests_[i] = digests[i];
        deferred_contents_.clear();
        deferred_digests_.clear();
    }

private:
    ReadContext& context_;
    std::deque<Scheduler> all_;
    Scheduler* current_ = nullptr;
    const Algorithm* deferred_algorithm_ = nullptr;
    std::vector<Bytes> deferred_contents_;
    std::vector<Digest*> deferred_digests_;
};

/// What a thread lends to the task that it runs. A task leaves the schedulers idle.
struct Workspace {
    Workspace(ReadContext& context, std::size_t index)
        : thread(index), schedulers(context), reader(context) {}

    /// Below ReadContext::most_threads(), for tasks that keep state for each thread.
    std::size_t thread;
    Resolver resolver;
    Schedulers schedulers;
    FileReader reader;
};

}  // namespace fhash
