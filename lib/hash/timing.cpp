#include "hash/timing.hpp"

#include <algorithm>
#include <memory>

#include "hash/batch.hpp"

namespace fhash {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t cache_line = 64;
constexpr std::size_t batch_size = 3 * kernels::max_lanes;  // a multiple of every kernel's width

std::optional<std::uint64_t> cycle_count() {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return std::nullopt;
#endif
}

struct ForcedScheduler {
    ForcedScheduler(const Algorithm& algorithm, std::string_view kernel)
        : choice(algorithm, kernel) {}

    KernelChoice choice;
    Scheduler scheduler{choice};
};

/// Bytes per second over whole batches, for at least `turn`.
double take_turn(const Hasher& hasher, WorkingSet& set, Seconds turn) {
    std::array<Digest, batch_size> digests;
    std::size_t bytes = 0;
    Seconds elapsed{};
    const auto start = Clock::now();
    while (elapsed <= turn) {
        const std::span<const Bytes> batch = set.next_batch();
        hasher(batch, std::span(digests).first(batch.size()));
        bytes += batch.size() * batch.front().size();
        elapsed = Clock::now() - start;
    }
    return static_cast<double>(bytes) / elapsed.count();
}

}  // namespace

WorkingSet::WorkingSet(const Workload& workload)
    : message_size_(workload.message_size),
      storage_(workload.set_size + cache_line),
      batch_(workload.message_size == workload.set_size ? 1 : batch_size) {
    std::uint32_t noise = 1;
    for (std::uint8_t& byte : storage_) {
        noise = noise * 1664525 + 1013904223;
        byte = static_cast<std::uint8_t>(noise >> 24);
    }
    // Aligned like the pages of a file, whatever the allocator gave.
    const std::size_t skip = -reinterpret_cast<std::uintptr_t>(storage_.data()) % cache_line;
    data_ = Bytes(storage_).subspan(skip, workload.set_size);
}

std::span<const Bytes> WorkingSet::next_batch() {
    for (Bytes& message : batch_) {
        if (offset_ == data_.size()) offset_ = 0;
        message = data_.subspan(offset_, message_size_);
        offset_ += message_size_;
    }
    return batch_;
}

void WorkingSet::warm() const {
    // Beginning at the next message leaves the caches as a full lap of hashing would.
    const volatile std::uint8_t* const bytes = data_.data();
    for (std::size_t at = offset_; at < data_.size(); at += cache_line) (void)bytes[at];
    for (std::size_t at = 0; at < offset_; at += cache_line) (void)bytes[at];
}

Hasher kernel_hasher(const Algorithm& algorithm, std::string_view kernel) {
    const auto forced = std::make_shared<ForcedScheduler>(algorithm, kernel);
    if (!forced->choice.rejected().empty()) {
        throw Failure(std::string(algorithm.name) + " kernel '" + std::string(kernel) +
                      "' gives a wrong answer on this machine");
    }
    return [forced](std::span<const Bytes> inputs, std::span<Digest> digests) {
        hash_each(forced->scheduler, inputs, digests);
    };
}

double Timings::median(std::size_t hasher, std::size_t workload) const {
    std::vector<double> rounds = speeds[hasher][workload];
    std::sort(rounds.begin(), rounds.end());
    return (rounds[(rounds.size() - 1) / 2] + rounds[rounds.size() / 2]) / 2;
}

Timings time_in_turn(std::span<const Hasher> hashers, std::span<const Workload> loads,
                     Seconds budget) {
    // Turns long enough for a core to wake its vector units, and short enough that most of them
    // see no interrupt. A small budget shortens them to leave rounds for a median.
    constexpr Seconds longest_turn{0.004};
    constexpr std::size_t rounds_wanted = 15;
    const auto turns = static_cast<double>(rounds_wanted * hashers.size() * loads.size());
    const Seconds turn = std::min(longest_turn, budget / turns);

    std::vector<WorkingSet> sets(loads.begin(), loads.end());
    Timings timings;
    timings.speeds.assign(hashers.size(), std::vector<std::vector<double>>(loads.size()));
    const auto start = Clock::now();
    const auto first_cycle = cycle_count();
    Seconds elapsed{};
    while (elapsed <= budget) {
        for (std::size_t load = 0; load < sets.size(); ++load) {
            sets[load].warm();
            for (std::size_t h = 0; h < hashers.size(); ++h) {
                timings.speeds[h][load].push_back(take_turn(hashers[h], sets[load], turn));
            }
        }
        elapsed = Clock::now() - start;
    }
    if (const auto last_cycle = cycle_count(); first_cycle && last_cycle) {
        timings.cycles_per_second =
            static_cast<double>(*last_cycle - *first_cycle) / elapsed.count();
    }
    return timings;
}

}  // namespace fhash
