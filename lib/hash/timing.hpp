// Timing ways of hashing against each other, on messages in memory.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "base/units.hpp"
#include "hash/algorithm.hpp"

namespace fhash {

/// Messages of one size, taken round and round from a working set.
struct Workload {
    std::string_view name;
    std::size_t message_size;
    std::size_t set_size;
};

/// The experiment of the S-HASH paper, with a set for each level of cache; then one long message.
inline constexpr std::array<Workload, 5> workloads{{{"16K", 4 * kib, 16 * kib},
                                                    {"256K", 4 * kib, 256 * kib},
                                                    {"2M", 4 * kib, 2 * mib},
                                                    {"32M", 4 * kib, 32 * mib},
                                                    {"long", mib, mib}}};

class WorkingSet {
public:
    explicit WorkingSet(const Workload& workload);

    /// The one long message, or enough short ones to fill the lanes of any kernel evenly. A small
    /// set gives the same message several times. Valid until the next call.
    std::span<const Bytes> next_batch();
    /// Brings as much of the set into the caches as fits.
    void warm() const;

private:
    std::size_t message_size_;
    std::vector<std::uint8_t> storage_;
    Bytes data_;
    std::size_t offset_ = 0;
    std::vector<Bytes> batch_;
};

/// Sets digests[i] to the digest of inputs[i].
using Hasher = std::function<void(std::span<const Bytes> inputs, std::span<Digest> digests)>;

/// The scheduler, held to one kernel. Throws a Failure if that kernel cannot run here.
Hasher kernel_hasher(const Algorithm& algorithm, std::string_view kernel);

struct Timings {
    /// Bytes per second, by hasher, workload and round.
    std::vector<std::vector<std::vector<double>>> speeds;
    /// The rate of the time-stamp counter, on processors that have one.
    std::optional<double> cycles_per_second;

    double median(std::size_t hasher, std::size_t workload) const;
};

/// Gives each hasher a short turn at each workload, round after round, so that a noisy moment
/// hits all alike. Stops after the round that uses up `budget`.
Timings time_in_turn(std::span<const Hasher> hashers, std::span<const Workload> loads,
                     Seconds budget);

}  // namespace fhash
