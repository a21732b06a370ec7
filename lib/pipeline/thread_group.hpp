#pragma once

#include <pthread.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

namespace fhash {

/// Threads that work beside the one that starts them. They are joined when this ends.
class ThreadGroup {
public:
    /// `work` gets its thread's number, from 1, and must not throw.
    explicit ThreadGroup(std::function<void(std::size_t)> work);
    ThreadGroup(const ThreadGroup&) = delete;
    ~ThreadGroup() { join(); }

    /// If the system refuses a thread, fewer do the same work. Safe from any thread.
    void grow_to(std::size_t count);
    /// No thread starts after this.
    void join();

    struct Start {
        std::function<void(std::size_t)> work;
        cpu_set_t allowed;
        std::atomic<std::size_t> started{0};
    };

private:
    Start start_;
    int first_cpu_;
    std::mutex mutex_;
    std::vector<pthread_t> threads_;
    std::atomic<std::size_t> asked_for_{0};
    bool closed_ = false;
};

}  // namespace fhash
