// Skein-512, version 1.3, by Ferguson and others.
#pragma once

#include "kernels/kernel.hpp"

namespace fhash::kernels {

Compress skein512_portable;

/// Compresses the last block and runs the output transform. Writes 64 bytes.
void skein512_output(const State& state, std::uint8_t* digest);

/// The last block is compressed differently, and no kernel knows which one that is. So the newest
/// block waits here until another follows.
struct SkeinState {
    std::array<std::uint64_t, 8> chain;
    std::array<std::uint8_t, 64> newest_block;
    std::uint64_t absorbed;  // bytes, with the newest block
    std::uint64_t length;    // of the message, once it has ended
};

extern const SkeinState skein512_256_iv;
extern const SkeinState skein512_512_iv;

}  // namespace fhash::kernels
