#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <string_view>

namespace fhash {

/// How far a run has got, for a progress bar. A run goes through phases, such as finding damage and
/// repairing it. Safe from any thread.
class Progress {
public:
    struct Phase {
        std::string_view name;
        std::uint64_t total = 0;  // 0: not known
        std::uint64_t done = 0;
        std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now();
    };

    /// Bytes that were read, or skipped as holes.
    void count(std::uint64_t bytes) { counted_.fetch_add(bytes, std::memory_order_relaxed); }
    /// `name` is a literal. Until a step begins, each byte that is counted is a byte done.
    void begin_phase(std::string_view name, std::uint64_t total);
    /// Completes the last step, and begins one on `bytes` of the total, which will be read about
    /// `passes` times. However much it reads, it does not get ahead of its share.
    void begin_step(std::uint64_t bytes, std::size_t passes);
    Phase phase() const;

private:
    std::atomic<std::uint64_t> counted_{0};
    mutable std::mutex mutex_;
    Phase phase_;  // `done` is without the present step
    std::uint64_t counted_before_step_ = 0;
    std::uint64_t step_bytes_ = UINT64_MAX;
    std::size_t passes_ = 1;
};

}  // namespace fhash
