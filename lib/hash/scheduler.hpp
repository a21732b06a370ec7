// S-HASH (Gueron and Krasnov's simultaneous hashing): one message in each SIMD lane, refilled as
// messages end. This is the only lane loop, for every algorithm, width and source of bytes.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "hash/kernel_choice.hpp"
#include "hash/message.hpp"
#include "hash/parts.hpp"

namespace fhash {

/// How much one kernel was used, and how full its lanes were.
struct KernelUse {
    std::uint64_t steps = 0;   // blocks that each lane went through
    std::uint64_t blocks = 0;  // of those, the blocks of live lanes
};

/// The lanes of one thread. Messages stay their owner's, and must not move while they are live.
class Scheduler {
public:
    /// A file in each lane, and each with a message for every part size that is tried.
    static constexpr std::size_t most_live = kernels::max_lanes * most_part_sizes;

    explicit Scheduler(KernelChoice& choice);

    const KernelChoice& choice() const { return choice_; }
    std::size_t width() const { return choice_.plan().width; }
    bool has_free_lane() const { return live_count_ < width(); }
    bool idle() const { return live_count_ == 0; }
    /// From 0 to 1.
    double fullness() const {
        return std::min(static_cast<double>(live_count_) / static_cast<double>(width()), 1.0);
    }
    std::span<Message* const> live() const { return {live_.data(), live_count_}; }
    /// In the order of choice().kernels().
    const std::vector<KernelUse>& use() const { return use_; }

    /// More than width() messages take turns; more than `most_live` do not fit.
    void start(Message& message, const Stretch& stretch = {});
    /// Goes on with a message that had to wait for its next piece.
    void proceed(Message& message);
    /// Runs one kernel until a lane needs attention, or for a bounded time. Needs a live lane.
    void step();
    void drain();
    /// For a tree's nodes, which are too short to repay a Message each: absorbs `blocks` in every
    /// one of `lanes`, however many they are. Live messages are not touched.
    void run(std::span<const kernels::Lane> lanes, std::size_t blocks);

    /// Takes a live message out, to be resumed in any scheduler of the same algorithm.
    void suspend(const Message& message);
    void resume(Message& message) { live_[live_count_++] = &message; }

private:
    void account(const kernels::Kernel& kernel, std::size_t lanes, std::size_t blocks);

    KernelChoice& choice_;
    const Algorithm& algorithm_;
    std::array<Message*, most_live> live_{};
    std::size_t live_count_ = 0;
    std::vector<KernelUse> use_;
    std::uint64_t bytes_hashed_ = 0;
    std::size_t timings_ = 0;
    std::size_t most_blocks_per_step_;
    kernels::State scratch_{};
};

}  // namespace fhash
