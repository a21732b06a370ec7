// Numbered tasks on several threads, for work that is not one digest for each file.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

namespace fhash::dedup {

class Tasks {
public:
    /// `stride` neighbouring tasks go to one thread.
    Tasks(std::atomic<std::size_t>& taken, std::size_t count, std::size_t stride)
        : taken_(taken), count_(count), stride_(stride) {}

    std::optional<std::size_t> next();

private:
    std::atomic<std::size_t>& taken_;
    std::size_t count_;
    std::size_t stride_;
    std::size_t next_ = 0;
    std::size_t end_ = 0;
};

/// Calls `work` on up to `threads` threads, this one among them, to share the tasks 0 to
/// `count` - 1. The first exception ends the work and is thrown here.
void in_parallel(std::size_t threads, std::size_t count, std::size_t stride,
                 const std::function<void(Tasks&)>& work);

/// Hands the results of tasks to one consumer in the tasks' order. Whichever thread finishes the
/// task that is next in turn does the consuming, while the others go on.
template <class Value>
class InOrder {
public:
    /// At most `window` results wait at a time.
    InOrder(std::size_t window, std::function<void(Value&)> consume)
        : waiting_(window), consume_(std::move(consume)) {}

    /// Call once for every task, in about their order.
    template <class Produce>
    void run(std::size_t task, Produce produce) {
        try {
            if (wait_for_room(task)) deliver(task, produce());
        } catch (...) {
            const std::scoped_lock lock(mutex_);
            abandoned_ = true;
            advanced_.notify_all();
            throw;
        }
    }

private:
    std::optional<Value>& place_of(std::size_t task) { return waiting_[task % waiting_.size()]; }

    bool wait_for_room(std::size_t task) {
        std::unique_lock lock(mutex_);
        advanced_.wait(lock, [&] { return abandoned_ || task < next_ + waiting_.size(); });
        return !abandoned_;
    }

    void deliver(std::size_t task, Value value) {
        std::unique_lock lock(mutex_);
        place_of(task) = std::move(value);
        if (task != next_) return;
        while (std::optional<Value>& due = place_of(next_)) {
            lock.unlock();
            consume_(*due);
            due.reset();
            lock.lock();
            ++next_;
            advanced_.notify_all();
        }
    }

    std::mutex mutex_;
    std::condition_variable advanced_;
    std::vector<std::optional<Value>> waiting_;
    std::function<void(Value&)> consume_;
    std::size_t next_ = 0;
    bool abandoned_ = false;
};

}  // namespace fhash::dedup
