// Hongjun Wu's JH, final-round version (42 rounds).
#pragma once

#include "kernels/kernel.hpp"

namespace fhash::kernels {

Compress jh_portable;

/// The 1024 bits, read as big-endian words.
using JhState = std::array<std::uint64_t, 16>;

extern const JhState jh256_iv;
extern const JhState jh512_iv;

}  // namespace fhash::kernels
