// SHA-1 (FIPS 180-4).
#pragma once

#include "kernels/kernel.hpp"

namespace fhash::kernels {

Compress sha1_portable;

inline constexpr std::array<std::uint32_t, 5> sha1_iv{0x67452301, 0xefcdab89, 0x98badcfe,
                                                      0x10325476, 0xc3d2e1f0};

}  // namespace fhash::kernels
