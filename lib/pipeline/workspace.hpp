#pragma once

#include <deque>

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
    /// It stays with one algorithm while that has at least half as many live lanes as any other.
    /// The others' lanes fill meanwhile; taking turns would run wide kernels nearly empty.
    bool step() {
        for (Scheduler& scheduler : all_) {
            if (current_ == nullptr || scheduler.live().size() > 2 * current_->live().size())
                current_ = &scheduler;
        }
        if (current_ == nullptr || current_->idle()) return false;
        current_->step();
        return true;
    }

private:
    ReadContext& context_;
    std::deque<Scheduler> all_;
    Scheduler* current_ = nullptr;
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
