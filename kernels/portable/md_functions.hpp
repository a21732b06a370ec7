// The bitwise functions of MD4 and its descendants.
//
// Each adds f(x, y, z) to `sum`. Only `x` depends on the previous step, so it is used last, to
// keep the dependency chain short.
#pragma once

#include "kernels/portable/words.hpp"

namespace fhash::kernels {

/// The square roots of 2, 3, 5, 7 and 10, times 2^30.
inline constexpr std::uint32_t root2 = 0x5a827999, root3 = 0x6ed9eba1, root5 = 0x8f1bbcdc,
                               root7 = 0xa953fd4e, root10 = 0xca62c1d6;

inline constexpr auto add_parity = [](auto sum, auto x, auto y, auto z) {
    return value_barrier(sum) + (x ^ value_barrier(y ^ z));
};

inline constexpr auto add_x_selects = [](auto sum, auto x, auto y, auto z) {
    return value_barrier(sum) + (z ^ (x & (y ^ z)));
};

// In the next two, the halves share no bit, so they can be added one at a time.
inline constexpr auto add_z_selects = [](auto sum, auto x, auto y, auto z) {
    return value_barrier(sum + (y & ~z)) + (x & z);
};

inline constexpr auto add_majority = [](auto sum, auto x, auto y, auto z) {
    return value_barrier(sum + (y & z)) + (x & (y ^ z));
};

inline constexpr auto add_x_flips = [](auto sum, auto x, auto y, auto z) {
    return value_barrier(sum) + (x ^ (y | ~z));
};

inline constexpr auto add_y_flips = [](auto sum, auto x, auto y, auto z) {
    return value_barrier(sum) + (y ^ (x | ~z));
};

inline constexpr auto add_z_flips = [](auto sum, auto x, auto y, auto z) {
    return value_barrier(sum) + (z ^ (x | ~y));
};

}  // namespace fhash::kernels
