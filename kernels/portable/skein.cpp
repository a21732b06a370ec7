#include "kernels/portable/skein.hpp"

#include "kernels/portable/words.hpp"

namespace fhash::kernels {
namespace {

using Word = std::uint64_t;
using Block = std::array<Word, 8>;
constexpr std::size_t block_size = sizeof(Block);

// The tweak's second word: the block's type, and the first and final flags.
constexpr Word configuration = Word{4} << 56, message = Word{48} << 56, output = Word{63} << 56;
constexpr Word first = Word{1} << 62, last = Word{1} << 63;

constexpr int rotations[8][4] = {{46, 36, 19, 37}, {33, 27, 14, 42}, {17, 49, 36, 39},
                                 {44, 9, 54, 56},  {39, 30, 34, 24}, {13, 50, 10, 17},
                                 {25, 29, 39, 43}, {8, 35, 56, 22}};

/// The index of word `i` in a round. Indices are permuted instead of words, with a period of 4.
constexpr std::size_t place(std::size_t i, std::size_t round) {
    constexpr std::size_t permutation[] = {2, 1, 4, 7, 6, 5, 0, 3};
    for (std::size_t r = 0; r < round % 4; ++r) i = permutation[i];
    return i;
}

/// One link of the UBI chain: `block`, plus its Threefish encryption under `chain`.
[[gnu::flatten]] constexpr void chain_block(Block& chain, const Block& block, Word position,
                                            Word flags) {
    const Word tweak[] = {position, flags, position ^ flags};
    std::array<Word, 9> key{};
    key[8] = 0x1bd11bdaa9fc1a22;
    unroll<8>([&](auto i) {
        key[i] = chain[i];
        key[8] ^= chain[i];
    });

    Block v = block;
    const auto add_subkey = [&](std::size_t s) {
        unroll<8>([&](auto i) { v[i] += key[(s + i) % 9]; });
        v[5] += tweak[s % 3];
        v[6] += tweak[(s + 1) % 3];
        v[7] += s;
    };
    unroll<72>([&](auto round) {
        if constexpr (round % 4 == 0) add_subkey(round / 4);
        unroll<4>([&](auto pair) {
            Word &a = v[place(2 * pair, round)], &b = v[place(2 * pair + 1, round)];
            a += b;
            b = std::rotl(b, rotations[round % 8][pair]) ^ a;
        });
    });
    add_subkey(18);
    unroll<8>([&](auto i) { chain[i] = v[i] ^ block[i]; });
}

/// `position` counts the message's bytes up to the end of this block.
void chain_message_block(Block& chain, const std::uint8_t* bytes, Word position, Word flags = 0) {
    if (position <= block_size) flags |= first;
    chain_block(chain, load_words<std::endian::little, Word, 8>(bytes), position, message | flags);
}

constexpr SkeinState initial_state(Word digest_bits) {
    constexpr Word schema = 0x1'3341'4853;  // "SHA3", version 1
    constexpr Word configuration_size = 32;
    SkeinState state{};
    chain_block(state.chain, {schema, digest_bits}, configuration_size,
                configuration | first | last);
    return state;
}

}  // namespace

constinit const SkeinState skein512_256_iv = initial_state(256);
constinit const SkeinState skein512_512_iv = initial_state(512);

void skein512_portable(const Lane* lanes, std::size_t blocks) {
    auto state = lanes->state->load<SkeinState>();
    const std::uint8_t* newest = state.newest_block.data();
    for (const std::uint8_t* block = lanes->data; blocks > 0; --blocks, block += block_size) {
        if (state.absorbed > 0) chain_message_block(state.chain, newest, state.absorbed);
        newest = block;
        state.absorbed += block_size;
    }
    std::memmove(state.newest_block.data(), newest, block_size);
    lanes->state->store(state);
}

void skein512_output(const State& state, std::uint8_t* digest) {
    auto skein = state.load<SkeinState>();
    chain_message_block(skein.chain, skein.newest_block.data(), skein.length, last);
    chain_block(skein.chain, {}, sizeof(Word), output | first | last);
    store_words<std::endian::little>(digest, skein.chain);
}

}  // namespace fhash::kernels
