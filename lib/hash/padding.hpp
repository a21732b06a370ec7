// How messages begin and end: the pieces that the algorithm table is put together from.
#pragma once

#include <algorithm>

#include "hash/algorithm.hpp"
#include "kernels/portable/words.hpp"

namespace fhash {

template <const auto& InitialWords>
void start_with(kernels::State& state) {
    state.store(InitialWords);
}

/// Merkle-Damgård strengthening: a 1 bit, zeros, and the length in bits in a block's last eighth.
template <std::size_t BlockSize, std::endian Order>
std::size_t pad_with_length(kernels::State& /*state*/, Tail& tail, std::uint64_t length) {
    constexpr std::size_t length_size = BlockSize / 8;
    const std::size_t used = length % BlockSize;
    const std::size_t blocks = used < BlockSize - length_size ? 1 : 2;
    std::uint8_t* const end = tail.data() + blocks * BlockSize;
    tail[used] = 0x80;
    std::fill(tail.data() + used + 1, end, 0);
    kernels::store_word<Order>(end - 8, length << 3);
    if constexpr (length_size == 16) kernels::store_word<Order>(end - 16, length >> 61);
    return blocks;
}

template <class Word, std::size_t Count, std::endian Order>
void output_words(const kernels::State& state, std::uint8_t* digest) {
    for (const Word word : state.load<std::array<Word, Count>>()) {
        kernels::store_word<Order>(digest, word);
        digest += sizeof word;
    }
}

}  // namespace fhash
