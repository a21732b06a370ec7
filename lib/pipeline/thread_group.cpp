#include "pipeline/thread_group.hpp"

#include <sched.h>

#include <algorithm>

#include "fs/sandbox.hpp"

namespace fhash {
namespace {

/// The `nth` CPU after `cpu`, among those `allowed`.
cpu_set_t another_cpu(const cpu_set_t& allowed, int cpu, std::size_t nth) {
    while (nth > 0) {
        cpu = (cpu + 1) % CPU_SETSIZE;
        if (CPU_ISSET(cpu, &allowed)) --nth;
    }
    cpu_set_t one{};
    CPU_SET(cpu, &one);
    return one;
}

void* run(void* start) {
    auto& [work, allowed, started] = *static_cast<ThreadGroup::Start*>(start);
    if (CPU_COUNT(&allowed) > 0) sched_setaffinity(0, sizeof allowed, &allowed);
    work(++started);
    return nullptr;
}

}  // namespace

ThreadGroup::ThreadGroup(std::function<void(std::size_t)> work)
    : start_{std::move(work), {}}, first_cpu_(std::max(sched_getcpu(), 0)) {
    if (!is_safe_to_call(OptionalCall::sched_setaffinity) ||
        sched_getaffinity(0, sizeof start_.allowed, &start_.allowed) != 0)
        CPU_ZERO(&start_.allowed);
}

// Linux may put a new thread on its parent's CPU and leave it there for many milliseconds, which
// is all that a small tree takes. So each is born on a CPU of its own, and then set free.
void ThreadGroup::grow_to(std::size_t count) {
    if (count <= asked_for_.load(std::memory_order_relaxed)) return;
    const std::scoped_lock lock(mutex_);
    asked_for_ = std::max<std::size_t>(asked_for_, count);
    while (!closed_ && threads_.size() < count) {
        threads_.reserve(count);
        pthread_attr_t placed{};
        pthread_attr_init(&placed);
        if (CPU_COUNT(&start_.allowed) > 0) {
            const cpu_set_t cpu = another_cpu(start_.allowed, first_cpu_, threads_.size() + 1);
            pthread_attr_setaffinity_np(&placed, sizeof cpu, &cpu);
        }
        pthread_t thread{};
        closed_ = pthread_create(&thread, &placed, run, &start_) != 0 &&
                  pthread_create(&thread, nullptr, run, &start_) != 0;
        pthread_attr_destroy(&placed);
        if (!closed_) threads_.push_back(thread);
    }
}

void ThreadGroup::join() {
    {
        const std::scoped_lock lock(mutex_);
        closed_ = true;
    }
    for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
    threads_.clear();
}

}  // namespace fhash
