#include "kernels/portable/blake3.hpp"

#include <algorithm>

#include "kernels/portable/words.hpp"

namespace fhash::kernels {
namespace {

using Words = std::array<std::uint32_t, 16>;

constexpr std::size_t rounds = 7;
constexpr std::int32_t block_size = sizeof(Words);

/// Which message word a round takes at a place.
constexpr std::size_t word_at(std::size_t round, std::size_t place) {
    constexpr std::size_t permutation[] = {2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8};
    return round == 0 ? place : word_at(round - 1, permutation[place]);
}

/// G number `I` of a round: four columns of the 4 by 4 matrix, then four diagonals.
template <std::size_t Round, std::size_t I>
[[gnu::always_inline]] inline void mix(Words& v, const Words& m) {
    constexpr std::size_t slope = I / 4;
    std::uint32_t &a = v[I % 4], &b = v[4 + (I + slope) % 4];
    std::uint32_t &c = v[8 + (I + 2 * slope) % 4], &d = v[12 + (I + 3 * slope) % 4];
    const auto half = [&](std::uint32_t input, int first_rotation, int second_rotation) {
        a = value_barrier(a + input) + b;
        d = std::rotr(d ^ a, first_rotation);
        c += d;
        b = std::rotr(b ^ c, second_rotation);
    };
    constexpr std::size_t x = word_at(Round, 2 * I), y = word_at(Round, 2 * I + 1);
    half(m[x], 16, 12);
    half(m[y], 8, 7);
}

[[gnu::flatten]] void compress(Blake3State& node, const std::uint8_t* block, std::uint32_t length,
                               std::uint32_t flags) {
    const Words m = load_words<std::endian::little, std::uint32_t, 16>(block);
    Words v;
    unroll<8>([&](auto i) { v[i] = node.chain[i]; });
    unroll<4>([&](auto i) { v[8 + i] = sha256_iv[i]; });
    std::tie(v[12], v[13], v[14], v[15]) =
        std::tie(node.counter[0], node.counter[1], length, flags);
    unroll<8 * rounds>([&](auto t) { mix<t / 8, t % 8>(v, m); });
    unroll<8>([&](auto i) { node.chain[i] = v[i] ^ v[8 + i]; });
}

}  // namespace

void blake3_portable(const Lane* lanes, std::size_t blocks) {
    auto node = lanes->state->load<Blake3State>();
    for (const std::uint8_t* block = lanes->data; blocks > 0; --blocks, block += block_size) {
        const std::int32_t length = std::min(node.bytes_left, block_size);
        const std::int32_t flags =
            length == node.bytes_left ? node.flags : node.flags & Blake3State::chunk_start;
        if (node.flags > 0) compress(node, block, length, flags);
        node.bytes_left -= length;
        node.flags ^= flags;
    }
    lanes->state->store(node);
}

}  // namespace fhash::kernels
