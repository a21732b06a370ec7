// The contract between the scheduler and every compression kernel.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "kernels/cpu.hpp"

namespace fhash::kernels {

inline constexpr std::size_t max_lanes = 32;

/// One message's chaining value, as native words in the specification's order. Every kernel of an
/// algorithm keeps this layout between calls, so a message can change kernels at any block.
struct alignas(64) State {
    std::array<std::uint8_t, 576> bytes;  // XXH3's is the largest

    template <class Words>
    Words load() const {
        static_assert(sizeof(Words) <= sizeof(bytes));
        Words words;
        std::memcpy(&words, bytes.data(), sizeof words);
        return words;
    }

    template <class Words>
    void store(const Words& words) {
        static_assert(sizeof(Words) <= sizeof(bytes));
        std::memcpy(bytes.data(), &words, sizeof words);
    }
};

struct Lane {
    State* state;
    const std::uint8_t* data;  // any alignment
};

/// Absorbs `blocks` (at least 1) whole blocks in each of the kernel's lanes and reads no byte
/// beyond them. Idle lanes borrow a live lane's data and may share one scratch state.
using Compress = void(const Lane* lanes, std::size_t blocks);

struct Kernel {
    std::string_view name;  // "portable" or ISA-xLANES
    std::size_t lanes;
    Features needs;
    Compress* compress;
    /// Estimated cycles for one block in all lanes. Ranks the kernels for jobs too small to be
    /// worth timing them.
    unsigned typical_cycles;

    bool supported() const { return (cpu_features() & needs) == needs; }
};

/// Every kernel in this build that computes the same function as `portable`, which comes first.
std::vector<Kernel> kernels_for(Compress* portable);

}  // namespace fhash::kernels
