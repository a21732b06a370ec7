// Groestl, by Gauravaram and others, final-round version. The state is a string of bytes.
#pragma once

#include "kernels/kernel.hpp"

namespace fhash::kernels {

Compress groestl256_portable;
Compress groestl512_portable;

void groestl256_output(const State& state, std::uint8_t* digest);
void groestl512_output(const State& state, std::uint8_t* digest);

template <std::size_t Bits>
inline constexpr auto groestl_iv = [] {
    std::array<std::uint8_t, Bits / 4> bytes{};
    bytes[bytes.size() - 2] = Bits >> 8;
    bytes[bytes.size() - 1] = Bits & 0xff;
    return bytes;
}();

}  // namespace fhash::kernels
