// Hash functions that libraries compute. Each keeps its library's own state in the lane's, and is
// a kernel whose block is one byte, as the library buffers and pads.
#pragma once

#include "kernels/kernel.hpp"

namespace fhash {

void start_blake2b(kernels::State& state, std::size_t digest_size);
kernels::Compress absorb_blake2b;
void output_blake2b(const kernels::State& state, std::uint8_t* digest, std::size_t digest_size);

void start_xxh64(kernels::State& state);
kernels::Compress absorb_xxh64;
void output_xxh64(const kernels::State& state, std::uint8_t* digest);

/// XXH128 is XXH3 up to its output.
void start_xxh3(kernels::State& state);
kernels::Compress absorb_xxh3;
void output_xxh3(const kernels::State& state, std::uint8_t* digest);
void output_xxh128(const kernels::State& state, std::uint8_t* digest);

void start_crc32(kernels::State& state);
kernels::Compress absorb_crc32;
void output_crc32(const kernels::State& state, std::uint8_t* digest);

}  // namespace fhash
