// Bertoni, Daemen, Peeters and Van Assche's Keccak, which with other padding is SHA-3 (FIPS 202).
#pragma once

#include "kernels/kernel.hpp"

namespace fhash::kernels {

Compress keccak224_portable;
Compress keccak256_portable;
Compress keccak384_portable;
Compress keccak512_portable;

/// Word x + 5y is the lane in column x of row y.
using KeccakState = std::array<std::uint64_t, 25>;

inline constexpr KeccakState keccak_iv{};

constexpr std::size_t keccak_block_size(std::size_t digest_bits) {
    return sizeof(KeccakState) - 2 * digest_bits / 8;
}

}  // namespace fhash::kernels
