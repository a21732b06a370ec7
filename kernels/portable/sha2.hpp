// SHA-256 and SHA-512 (FIPS 180-4).
#pragma once

#include "kernels/kernel.hpp"

namespace fhash::kernels {

Compress sha256_portable;
Compress sha512_portable;

inline constexpr std::array<std::uint32_t, 8> sha256_iv{
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
inline constexpr std::array<std::uint64_t, 8> sha512_iv{
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};

}  // namespace fhash::kernels
