#include "dedup/parallel.hpp"

#include <algorithm>
#include <thread>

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

    std::vector<std::thread> helpers;
    try {
        while (helpers.size() + 1 < std::min(threads, (count + stride - 1) / stride))
            helpers.emplace_back(take_part);
    } catch (const std::exception&) {
        // Fewer threads do the same work.
    }
    take_part();
    for (std::thread& helper : helpers) helper.join();
    if (failure) std::rethrow_exception(failure);
}

}  // namespace fhash::dedup
