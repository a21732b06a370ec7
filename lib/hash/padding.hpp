// How messages begin and end: the pieces that the algorithm table is put together from.
#pragma once

#include <algorithm>

#include "hash/algorithm.hpp"
#include "kernels/portable/blake.hpp"
#include "kernels/portable/blake3.hpp"
#include "kernels/portable/skein.hpp"
#include "kernels/portable/words.hpp"

namespace fhash {

template <const auto& InitialWords>
void start_with(kernels::State& state) {
    static_assert(
        std::has_unique_object_representations_v<std::remove_cvref_t<decltype(InitialWords)>>,
        "states are compared byte by byte");
    state.store(InitialWords);
}

/// Follows `used` bytes with `marker`, then with zeros to the end of a block, at least `room` of
/// them. Returns the padded blocks.
inline std::span<std::uint8_t> mark_end(Tail& tail, std::size_t used, std::size_t block_size,
                                        std::size_t room, std::uint8_t marker = 0x80) {
    const std::size_t size = used + room < block_size ? block_size : 2 * block_size;
    tail[used] = marker;
    std::fill(tail.data() + used + 1, tail.data() + size, 0);
    return {tail.data(), size};
}

/// Ends `padded` with a length in bits, in a field of `FieldSize` bytes.
template <std::size_t FieldSize, std::endian Order>
void write_bit_count(std::span<std::uint8_t> padded, std::uint64_t length) {
    static_assert(FieldSize == 8 || (FieldSize == 16 && Order == std::endian::big));
    kernels::store_word<Order>(padded.last(8).data(), length << 3);
    if constexpr (FieldSize == 16) kernels::store_word<Order>(padded.last(16).data(), length >> 61);
}

/// Merkle-Damgård strengthening: a 1 bit, zeros, and the length in bits in a block's last eighth.
template <std::size_t BlockSize, std::endian Order>
std::size_t pad_with_length(kernels::State& /*state*/, Tail& tail, std::uint64_t length) {
    const auto padded = mark_end(tail, length % BlockSize, BlockSize, BlockSize / 8);
    write_bit_count<BlockSize / 8, Order>(padded, length);
    return padded.size() / BlockSize;
}

/// As SHA-2, with a second 1 bit before the length. BLAKE's counter leaves the padding out, and is
/// 0 for a block of nothing else, so these blocks are compressed here, one by one.
template <class Word, kernels::Compress* Compress>
std::size_t pad_blake(kernels::State& state, Tail& tail, std::uint64_t length) {
    constexpr std::size_t block_size = 16 * sizeof(Word);
    const std::size_t blocks = pad_with_length<block_size, std::endian::big>(state, tail, length);
    tail[blocks * block_size - block_size / 8 - 1] |= 1;
    for (std::size_t i = 0; i < blocks; ++i) {
        const bool holds_message = i == 0 && length % block_size > 0;
        auto blake = state.load<kernels::BlakeState<Word>>();
        blake.length = (holds_message ? length : 0) - block_size;
        state.store(blake);
        const kernels::Lane lane{&state, &tail[i * block_size]};
        Compress(&lane, 1);
    }
    return 0;
}

/// A 1 bit, zeros, and the number of blocks, the padding's included.
template <std::size_t BlockSize>
std::size_t pad_groestl(kernels::State& /*state*/, Tail& tail, std::uint64_t length) {
    const auto padded = mark_end(tail, length % BlockSize, BlockSize, 8);
    const std::size_t blocks = padded.size() / BlockSize;
    kernels::store_word<std::endian::big, std::uint64_t>(padded.last(8).data(),
                                                         length / BlockSize + blocks);
    return blocks;
}

/// A 1 bit, zeros and a 128-bit length, which together fill at least a block.
inline std::size_t pad_jh(kernels::State& /*state*/, Tail& tail, std::uint64_t length) {
    const auto padded = mark_end(tail, length % 64, 64, 63);
    write_bit_count<16, std::endian::big>(padded, length);
    return padded.size() / 64;
}

/// `Marker` holds the domain's bits and the padding's first 1; its last 1 ends the block.
template <std::size_t BlockSize, std::uint8_t Marker>
std::size_t pad_sponge(kernels::State& /*state*/, Tail& tail, std::uint64_t length) {
    mark_end(tail, length % BlockSize, BlockSize, 0, Marker).back() |= 0x80;
    return 1;
}

/// Zeros fill a partial block, or stand in for an empty message. The length goes into the tweak.
inline std::size_t pad_skein(kernels::State& state, Tail& tail, std::uint64_t length) {
    auto skein = state.load<kernels::SkeinState>();
    skein.length = length;
    state.store(skein);
    if (length > 0 && length % 64 == 0) return 0;
    mark_end(tail, length % 64, 64, 0, 0);
    return 1;
}

/// Makes a message of less than a block the root of its own tree. That serves the known answer;
/// files go through the tree hash.
inline std::size_t pad_blake3(kernels::State& state, Tail& tail, std::uint64_t length) {
    auto node = state.load<kernels::Blake3State>();
    node.bytes_left = static_cast<std::int32_t>(length);
    node.flags |= kernels::Blake3State::root;
    state.store(node);
    mark_end(tail, length % 64, 64, 0, 0);
    return 1;
}

inline std::size_t pad_nothing(kernels::State& /*state*/, Tail& /*tail*/,
                               std::uint64_t /*length*/) {
    return 0;
}

/// Writes `Count` words of the state, from word `First` on.
template <class Word, std::size_t Count, std::endian Order, std::size_t First = 0>
void output_words(const kernels::State& state, std::uint8_t* digest) {
    const auto words = state.load<std::array<Word, First + Count>>();
    for (std::size_t i = 0; i < Count; ++i)
        kernels::store_word<Order>(digest + i * sizeof(Word), words[First + i]);
}

/// The inverse.
template <class Word, std::size_t Count, std::endian Order>
void input_words(kernels::State& state, const std::uint8_t* bytes) {
    state.store(kernels::load_words<Order, Word, Count>(bytes));
}

}  // namespace fhash
