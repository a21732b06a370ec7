// MD4 (RFC 1320).
#pragma once

#include "kernels/kernel.hpp"

namespace fhash::kernels {

Compress md4_portable;

inline constexpr std::array<std::uint32_t, 4> md4_iv{0x67452301, 0xefcdab89, 0x98badcfe,
                                                     0x10325476};

}  // namespace fhash::kernels
