#include "kernels/portable/blake.hpp"

#include "kernels/portable/words.hpp"

namespace fhash::kernels {
namespace {

// The fractional part of pi.
constexpr std::array<std::uint64_t, 16> pi{
    0x243f6a8885a308d3, 0x13198a2e03707344, 0xa4093822299f31d0, 0x082efa98ec4e6c89,
    0x452821e638d01377, 0xbe5466cf34e90c6c, 0xc0ac29b7c97c50dd, 0x3f84d5b5b5470917,
    0x9216d5d98979fb1b, 0xd1310ba698dfb5ac, 0x2ffd72dbd01adfb7, 0xb8e1afed6a267e96,
    0xba7c9045f12c7f99, 0x24a19947b3916cf7, 0x0801f2e2858efc16, 0x636920d871574e69};

constexpr std::uint8_t word_orders[10][16] = {
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
    {14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
    {11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4},
    {7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
    {9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13},
    {2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
    {12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11},
    {13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
    {6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5},
    {10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0}};

struct Blake256 {
    using Word = std::uint32_t;
    static constexpr std::size_t rounds = 14;
    static constexpr std::array<int, 4> rotations{16, 12, 8, 7};
    static constexpr Word constant(std::size_t i) {
        return static_cast<Word>(pi[i / 2] >> (i % 2 == 0 ? 32 : 0));
    }
};

struct Blake512 {
    using Word = std::uint64_t;
    static constexpr std::size_t rounds = 16;
    static constexpr std::array<int, 4> rotations{32, 25, 16, 11};
    static constexpr Word constant(std::size_t i) { return pi[i]; }
};

/// G number `I` of a round: four columns of the 4 by 4 matrix, then four diagonals.
template <class Blake, std::size_t Round, std::size_t I, class Word>
[[gnu::always_inline]] inline void mix(std::array<Word, 16>& v, const std::array<Word, 16>& m) {
    constexpr std::size_t slope = I / 4;
    Word &a = v[I % 4], &b = v[4 + (I + slope) % 4];
    Word &c = v[8 + (I + 2 * slope) % 4], &d = v[12 + (I + 3 * slope) % 4];
    const auto half = [&](Word input, int first_rotation, int second_rotation) {
        a = value_barrier(a + input) + b;
        d = std::rotr(d ^ a, first_rotation);
        c += d;
        b = std::rotr(b ^ c, second_rotation);
    };
    constexpr std::size_t x = word_orders[Round % 10][2 * I],
                          y = word_orders[Round % 10][2 * I + 1];
    half(m[x] ^ Blake::constant(y), Blake::rotations[0], Blake::rotations[1]);
    half(m[y] ^ Blake::constant(x), Blake::rotations[2], Blake::rotations[3]);
}

template <class Blake>
[[gnu::flatten]] void compress(const Lane& lane, std::size_t blocks) {
    using Word = typename Blake::Word;
    constexpr std::size_t block_size = 16 * sizeof(Word);
    auto state = lane.state->load<BlakeState<Word>>();
    for (const std::uint8_t* block = lane.data; blocks > 0; --blocks, block += block_size) {
        state.length += block_size;
        const Word bit_count[] = {static_cast<Word>(state.length << 3),
                                  static_cast<Word>(state.length >> (8 * sizeof(Word) - 3))};
        const auto m = load_words<std::endian::big, Word, 16>(block);
        std::array<Word, 16> v;
        unroll<8>([&](auto i) {
            v[i] = state.chain[i];
            v[8 + i] = Blake::constant(i);
        });
        unroll<4>([&](auto i) { v[12 + i] ^= bit_count[i / 2]; });
        unroll<8 * Blake::rounds>([&](auto t) { mix<Blake, t / 8, t % 8>(v, m); });
        unroll<8>([&](auto i) { state.chain[i] ^= v[i] ^ v[8 + i]; });
    }
    lane.state->store(state);
}

}  // namespace

void blake256_portable(const Lane* lanes, std::size_t blocks) {
    compress<Blake256>(*lanes, blocks);
}

void blake512_portable(const Lane* lanes, std::size_t blocks) {
    compress<Blake512>(*lanes, blocks);
}

}  // namespace fhash::kernels
