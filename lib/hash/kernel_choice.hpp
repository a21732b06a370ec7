#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "hash/algorithm.hpp"

namespace fhash {

/// Which of an algorithm's kernels to run for each number of live lanes. Shared by all threads.
class KernelChoice {
public:
    using Kernel = kernels::Kernel;

    struct Plan {
        std::size_t width = 1;  // the lanes that are worth filling
        std::array<const Kernel*, kernels::max_lanes + 1> for_live_lanes{};
    };

    /// Chooses among the kernels that this CPU has, or takes only the one named by `forced`.
    explicit KernelChoice(const Algorithm& algorithm, std::string_view forced = {});
    /// Chooses among `candidates`.
    KernelChoice(const Algorithm& algorithm, const std::vector<Kernel>& candidates);

    const Algorithm& algorithm() const { return algorithm_; }
    const Plan& plan() const { return *plan_.load(std::memory_order_acquire); }
    const std::vector<Kernel>& kernels() const { return kernels_; }
    /// The kernels that gave a wrong answer on this CPU, and so are never run.
    const std::vector<std::string_view>& rejected() const { return rejected_; }

    static constexpr std::size_t most_timings = 4;
    /// Ranks the kernels by their best timing so far, unless this one, from 0, has been made. A
    /// single timing can be far off, as while a core powers up its wide units.
    void measure(std::size_t timing = 0);

private:
    void admit(const std::vector<Kernel>& candidates);

    const Algorithm& algorithm_;
    std::vector<Kernel> kernels_;
    std::vector<std::string_view> rejected_;
    Plan typical_;
    std::array<Plan, most_timings> measured_;
    std::atomic<const Plan*> plan_{&typical_};
    std::mutex measuring_;
    std::size_t timings_ = 0;
    std::vector<double> least_costs_;
};

/// All of an algorithm's kernels in this build, whether or not this CPU has them.
std::vector<kernels::Kernel> kernels_of(const Algorithm& algorithm);

}  // namespace fhash
