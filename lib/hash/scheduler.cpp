#include "hash/scheduler.hpp"

#include <algorithm>

namespace fhash {
namespace {

// Short enough that the caller soon gets to share work out or to stop.
constexpr std::size_t most_bytes_per_step = 64 * kib;

// After how many bytes the kernels are timed. That costs about as much as hashing the first of
// these in one lane, and a wrong choice can make a job three times as slow.
constexpr std::array<std::uint64_t, KernelChoice::most_timings> timing_marks{512 * kib, 3 * mib,
                                                                             32 * mib, 512 * mib};

}  // namespace

Scheduler::Scheduler(KernelChoice& choice)
    : choice_(choice),
      algorithm_(choice.algorithm()),
      use_(choice.kernels().size()),
      most_blocks_per_step_(most_bytes_per_step / algorithm_.block_size) {}

void Scheduler::start(Message& message, const Stretch& stretch) {
    message.start(algorithm_, stretch);
    proceed(message);
}

void Scheduler::proceed(Message& message) {
    const Message::Progress progress = message.advance(algorithm_);
    if (progress == Message::Progress::has_blocks) resume(message);
    if (progress == Message::Progress::ended) message.finished(message.digest(algorithm_));
}

void Scheduler::step() {
    const kernels::Kernel& kernel =
        *choice_.plan().for_live_lanes[std::min(live_count_, kernels::max_lanes)];
    const std::size_t running = std::min(live_count_, kernel.lanes);
    // When the cheapest kernel is narrower than the live lanes, they take turns.
    if (running < live_count_) std::rotate(&live_[0], &live_[running], live_.data() + live_count_);

    std::array<kernels::Lane, kernels::max_lanes> lanes;
    std::size_t blocks = most_blocks_per_step_;
    for (std::size_t i = 0; i < running; ++i) {
        lanes[i] = {&live_[i]->state_, live_[i]->blocks_};
        blocks = std::min(blocks, live_[i]->block_count_);
    }
    for (std::size_t i = running; i < kernel.lanes; ++i) lanes[i] = {&scratch_, live_[0]->blocks_};

    kernel.compress(lanes.data(), blocks);
    account(kernel, running, blocks);

    for (std::size_t i = running; i-- > 0;) {
        Message& message = *live_[i];
        message.blocks_ += blocks * algorithm_.block_size;
        message.absorbed_ += blocks * algorithm_.block_size;
        message.block_count_ -= blocks;
        if (message.block_count_ > 0) continue;
        const Message::Progress progress = message.advance(algorithm_);
        if (progress == Message::Progress::has_blocks) continue;
        live_[i] = live_[--live_count_];
        if (progress == Message::Progress::ended) message.finished(message.digest(algorithm_));
    }
}

void Scheduler::drain() {
    while (!idle()) step();
}

void Scheduler::run(std::span<const kernels::Lane> lanes, std::size_t blocks) {
    while (!lanes.empty()) {
        const kernels::Kernel& kernel =
            *choice_.plan().for_live_lanes[std::min(lanes.size(), kernels::max_lanes)];
        const std::size_t running = std::min(lanes.size(), kernel.lanes);
        if (running == kernel.lanes) {
            kernel.compress(lanes.data(), blocks);
        } else {
            std::array<kernels::Lane, kernels::max_lanes> filled;
            std::fill_n(filled.begin(), kernel.lanes, kernels::Lane{&scratch_, lanes[0].data});
            std::copy(lanes.begin(), lanes.end(), filled.begin());
            kernel.compress(filled.data(), blocks);
        }
        account(kernel, running, blocks);
        lanes = lanes.subspan(running);
    }
}

void Scheduler::suspend(const Message& message) {
    Message** lane = std::find(live_.data(), live_.data() + live_count_, &message);
    *lane = live_[--live_count_];
}

void Scheduler::account(const kernels::Kernel& kernel, std::size_t lanes, std::size_t blocks) {
    KernelUse& use = use_[&kernel - choice_.kernels().data()];
    use.steps += blocks;
    use.blocks += blocks * lanes;
    bytes_hashed_ += blocks * lanes * algorithm_.block_size;
    if (timings_ < timing_marks.size() && bytes_hashed_ >= timing_marks[timings_])
        choice_.measure(timings_++);
}

}  // namespace fhash
