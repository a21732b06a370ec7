#pragma once

#include <chrono>
#include <functional>

#include "base/units.hpp"

namespace fhash {

/// Times some of one thread's calls, to tell a store that is far away. One slow call proves
/// nothing, as the thread may have been preempted.
class LatencyProbe {
public:
    /// Gets the least time that the latest calls to a device took, or 0 if they have long been
    /// quick.
    std::function<void(Seconds latency, std::uint64_t device)> report;

    void begin() {
        is_timed_ = report && (slow_calls_ > 0 || calls_++ % sampling == 0);
        if (is_timed_) began_ = Clock::now();
    }
    void end(std::uint64_t device) {
        if (is_timed_) take(Clock::now() - began_, device);
    }

    void take(Seconds took, std::uint64_t device) {
        if (took < slow) {
            slow_calls_ = 0;
            if (++quick_calls_ == enough_quick_calls) report(Seconds(0), device);
            return;
        }
        quick_calls_ = 0;
        least_ = slow_calls_++ == 0 ? took : std::min(least_, took);
        if (slow_calls_ < enough_slow_calls) return;
        slow_calls_ = 0;
        report(least_, device);
    }

private:
    using Clock = std::chrono::steady_clock;

    static constexpr Seconds slow{200e-6};
    static constexpr unsigned sampling = 8;
    static constexpr unsigned enough_slow_calls = 3;
    static constexpr unsigned enough_quick_calls = 64;

    Clock::time_point began_;
    Seconds least_{0};
    unsigned calls_ = 0;
    unsigned slow_calls_ = 0;
    unsigned quick_calls_ = 0;
    bool is_timed_ = false;
};

}  // namespace fhash
