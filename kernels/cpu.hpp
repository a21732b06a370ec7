// What this processor, and the operating system on it, let a kernel use.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fhash::kernels {

using Features = std::uint32_t;

namespace feature {
inline constexpr Features sse2 = 1U << 0;
inline constexpr Features ssse3 = 1U << 1;
inline constexpr Features sse41 = 1U << 2;
inline constexpr Features avx = 1U << 3;
inline constexpr Features avx2 = 1U << 4;
inline constexpr Features bmi = 1U << 5;     // BMI1 and BMI2
inline constexpr Features avx512 = 1U << 6;  // F, BW and VL
inline constexpr Features shani = 1U << 7;

inline constexpr Features neon = 1U << 8;
inline constexpr Features sha1 = 1U << 9;
inline constexpr Features sha2 = 1U << 10;  // SHA-256 only
inline constexpr Features sha512 = 1U << 11;
}  // namespace feature

Features cpu_features();
std::vector<std::string_view> feature_names(Features features);

/// The processor's brand string, or on AArch64 its maker's and its part number; else "".
std::string cpu_model();

}  // namespace fhash::kernels
