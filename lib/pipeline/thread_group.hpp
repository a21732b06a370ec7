#pragma once

#include <pthread.h>

#include <functional>
#include <vector>

namespace fhash {

/// Threads that work beside the one that starts them. They are joined when this ends.
class ThreadGroup {
public:
    /// `work` must not throw.
    explicit ThreadGroup(std::function<void()> work);
    ThreadGroup(const ThreadGroup&) = delete;
    ~ThreadGroup() { join(); }

    /// If the system refuses a thread, fewer do the same work.
    void grow_to(std::size_t count);
    void join();

    struct Start {
        std::function<void()> work;
        cpu_set_t allowed;
    };

private:
    Start start_;
    std::vector<pthread_t> threads_;
    bool refused_ = false;
};

}  // namespace fhash
