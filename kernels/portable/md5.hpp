// MD5 (RFC 1321).
#pragma once

#include "kernels/kernel.hpp"

namespace fhash::kernels {

Compress md5_portable;

inline constexpr std::array<std::uint32_t, 4> md5_iv{0x67452301, 0xefcdab89, 0x98badcfe,
                                                     0x10325476};

}  // namespace fhash::kernels
