// The compression function of O'Connor, Aumasson, Neves and Wilcox-O'Hearn's BLAKE3, unkeyed.
#pragma once

#include "kernels/portable/sha2.hpp"

namespace fhash::kernels {

Compress blake3_portable;

/// One node of the tree, a chunk or a parent. It knows where it ends, and ignores the blocks that
/// follow, so nodes of any lengths can share a call. Its last block must be filled with zeros.
struct Blake3State {
    static constexpr std::int32_t chunk_start = 1, chunk_end = 2, parent = 4, root = 8;

    std::array<std::uint32_t, 8> chain;
    std::array<std::uint32_t, 2> counter;  // the low word first
    std::int32_t bytes_left;
    /// Those that no block has carried yet: the first takes chunk_start, and the last all others.
    /// So a node that has none has ended.
    std::int32_t flags;
};

inline constexpr Blake3State blake3_first_chunk{
    sha256_iv, {}, 1024, Blake3State::chunk_start | Blake3State::chunk_end};

}  // namespace fhash::kernels
