// Aumasson, Henzen, Meier and Phan's BLAKE, final-round version, without salt. Not BLAKE2.
#pragma once

#include "kernels/portable/sha2.hpp"

namespace fhash::kernels {

Compress blake256_portable;
Compress blake512_portable;

template <class Word>
struct BlakeState {
    std::array<Word, 8> chain;
    std::uint64_t length;  // in bytes; grows by a block just before each compression
};

inline constexpr BlakeState<std::uint32_t> blake256_iv{sha256_iv, 0};
inline constexpr BlakeState<std::uint64_t> blake512_iv{sha512_iv, 0};

}  // namespace fhash::kernels
