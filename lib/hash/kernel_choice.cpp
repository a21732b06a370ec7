#include "hash/kernel_choice.hpp"

#include <algorithm>
#include <chrono>

#include "base/error.hpp"

namespace fhash {
namespace {

using kernels::Kernel;
using kernels::Lane;
using kernels::max_lanes;
using kernels::State;

/// Fresh states and different data in every lane, for checking and timing kernels.
class Trial {
public:
    Trial(const Algorithm& algorithm, std::size_t blocks)
        : algorithm_(algorithm), blocks_(blocks), data_(blocks * algorithm.block_size + max_lanes) {
        std::uint32_t noise = 1;
        for (std::uint8_t& byte : data_) {
            noise = noise * 1664525 + 1013904223;
            byte = static_cast<std::uint8_t>(noise >> 24);
        }
    }

    void run(const Kernel& kernel, std::size_t first_lane = 0) {
        std::array<Lane, max_lanes> lanes{};
        for (std::size_t lane = first_lane; lane < first_lane + kernel.lanes; ++lane) {
            algorithm_.start(states_[lane]);
            lanes[lane - first_lane] = {&states_[lane], &data_[lane]};
        }
        kernel.compress(lanes.data(), blocks_);
    }

    const State& state(std::size_t lane) const { return states_[lane]; }

private:
    const Algorithm& algorithm_;
    std::size_t blocks_;
    std::vector<std::uint8_t> data_;
    std::array<State, max_lanes> states_{};
};

bool gives_known_answer(const Algorithm& algorithm) {
    State state{};
    Tail tail{'a', 'b', 'c'};
    algorithm.start(state);
    const Lane lane{&state, tail.data()};
    if (algorithm.block_size == 1) algorithm.portable(&lane, 3);
    if (const std::size_t blocks = algorithm.pad(state, tail, 3)) algorithm.portable(&lane, blocks);
    std::array<std::uint8_t, Digest::max_size> digest{};
    algorithm.output(state, digest.data());
    return Digest(digest).hex().starts_with(algorithm.abc);
}

/// `costs` are for one block in all of a kernel's lanes, however many of them are live.
KernelChoice::Plan make_plan(const std::vector<Kernel>& kernels, const std::vector<double>& costs) {
    // More lanes hold more files open, slow each one down and crowd the cache, so they must pay.
    constexpr double gain_worth_a_lane = 0.018;
    KernelChoice::Plan plan;
    double speed_at_width = 0;
    for (std::size_t live = 1; live <= max_lanes; ++live) {
        double best = 0;
        for (std::size_t k = 0; k < kernels.size(); ++k) {
            const double speed = static_cast<double>(std::min(live, kernels[k].lanes)) / costs[k];
            if (speed <= best) continue;
            best = speed;
            plan.for_live_lanes[live] = &kernels[k];
        }
        if (plan.for_live_lanes[live]->lanes == live &&
            best >
                speed_at_width * (1 + gain_worth_a_lane * static_cast<double>(live - plan.width))) {
            plan.width = live;
            speed_at_width = best;
        }
    }
    return plan;
}

Kernel forced_kernel(const Algorithm& algorithm, std::string_view name) {
    std::string usable;
    bool exists = false;
    for (const Kernel& kernel : kernels_of(algorithm)) {
        exists |= kernel.name == name;
        if (!kernel.supported()) continue;
        if (kernel.name == name) return kernel;
        usable.append(" ").append(kernel.name);
    }
    const std::string who =
        exists ? "this CPU cannot run" : std::string(algorithm.name) + " has no";
    throw Failure(who + " kernel '" + std::string(name) + "'; usable here are" + usable);
}

}  // namespace

std::vector<Kernel> kernels_of(const Algorithm& algorithm) {
    return kernels::kernels_for(algorithm.portable);
}

KernelChoice::KernelChoice(const Algorithm& algorithm, std::string_view forced)
    : KernelChoice(algorithm, forced.empty() ? kernels_of(algorithm)
                                             : std::vector{forced_kernel(algorithm, forced)}) {}

KernelChoice::KernelChoice(const Algorithm& algorithm, const std::vector<Kernel>& candidates)
    : algorithm_(algorithm) {
    if (!gives_known_answer(algorithm)) {
        throw Failure(std::string(algorithm.name) + " gives a wrong answer on this machine");
    }
    admit(candidates);
    std::vector<double> costs;
    costs.reserve(kernels_.size());
    for (const Kernel& kernel : kernels_) costs.push_back(kernel.typical_cycles);
    typical_ = make_plan(kernels_, costs);
}

// The portable kernel has given the known answer; every lane of the others must agree with it.
void KernelChoice::admit(const std::vector<Kernel>& candidates) {
    constexpr std::size_t blocks = 3;  // some kernels take two blocks at a time, then an odd one
    const Kernel portable = kernels_of(algorithm_).front();
    Trial expected(algorithm_, blocks);
    Trial actual(algorithm_, blocks);
    std::size_t lanes_expected = 0;
    for (const Kernel& kernel : candidates) {
        if (!kernel.supported()) continue;
        while (lanes_expected < kernel.lanes) expected.run(portable, lanes_expected++);
        actual.run(kernel);
        bool agrees = true;
        for (std::size_t lane = 0; lane < kernel.lanes; ++lane) {
            agrees &= actual.state(lane).bytes == expected.state(lane).bytes;
        }
        if (agrees) {
            kernels_.push_back(kernel);
        } else {
            rejected_.push_back(kernel.name);
        }
    }
    if (kernels_.empty()) kernels_.push_back(portable);
}

void KernelChoice::measure(std::size_t timing) {
    const std::unique_lock lock(measuring_, std::try_to_lock);
    if (kernels_.size() == 1 || !lock || timing < timings_) return;
    timings_ = timing + 1;
    using Clock = std::chrono::steady_clock;
    // The median of short turns: neither an interrupt nor a neighbour's lull then favours any.
    constexpr std::size_t rounds = 7;
    Trial trial(algorithm_, 16);
    std::vector<std::array<Clock::rep, rounds>> ticks(kernels_.size());
    for (std::size_t round = 0; round < rounds; ++round) {
        for (std::size_t k = 0; k < kernels_.size(); ++k) {
            const auto start = Clock::now();
            trial.run(kernels_[k]);
            ticks[k][round] = (Clock::now() - start).count();
        }
    }
    std::vector<double> costs;
    for (auto& turns : ticks) {
        std::sort(turns.begin(), turns.end());
        if (turns[rounds / 2] == 0) return;  // the clock is too coarse to tell
        costs.push_back(static_cast<double>(turns[rounds / 2]));
    }
    for (std::size_t k = 0; k < least_costs_.size(); ++k)
        costs[k] = std::min(costs[k], least_costs_[k]);
    least_costs_ = costs;
    // A busy sibling thread evens kernels out for a while, so a near tie keeps the usual winner.
    costs[typical_.for_live_lanes[typical_.width] - kernels_.data()] *= 0.92;
    measured_[timing] = make_plan(kernels_, costs);
    plan_.store(&measured_[timing], std::memory_order_release);
}

}  // namespace fhash
