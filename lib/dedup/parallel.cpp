#include "dedup/parallel.hpp"

#include <algorithm>

#include "pipeline/thread_group.hpp"

namespace fhash::dedup {

std::optional<std::size_t> Tasks::next() {
    if (next_ == end_) {
        next_ = std::min(taken_.fetch_add(stride_, std::memory_order_relaxed), count_);
        end_ = std::min(next_ + stride_, count_);
    }
    if (next_ == end_) return std::nullopt;
    return next_++;
}

void in_parallel(std::size_t threads, std::size_t count, std::size_t stride,
                 const std::function<void(Tasks&)>& work) {
    std::atomic<std::size_t> taken{0};
    std::atomic<bool> failed{false};
    std::exception_ptr failure;
    const auto take_part = [&] {
        try {
            Tasks tasks(taken, count, stride);
            work(tasks);
        } catch (...) {
            taken = count;
            if (!failed.exchange(true)) failure = std::current_exception();
        }
    };

    ThreadGroup helpers(take_part);
    helpers.grow_to(std::clamp<std::size_t>((count + stride - 1) / stride, 1, threads) - 1);
    take_part();
    helpers.join();
    if (failure) std::rethrow_exception(failure);
}

}  // namespace fhash::dedup
