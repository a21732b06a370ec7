#include "kernels/portable/ripemd.hpp"

#include "kernels/portable/md_functions.hpp"

namespace fhash::kernels {
namespace {

using Word = std::uint32_t;
using Sixteen = std::array<std::uint8_t, 16>;

// The cube roots of 2, 3, 5 and 7, times 2^30.
constexpr std::array<Word, 4> cube_roots{0x50a28be6, 0x5c4dd124, 0x6d703ef3, 0x7a6d76e9};
constexpr std::array<Word, 5> left_constants{0, root2, root3, root5, root7};

enum class Line { left, right };

struct Step {
    std::size_t function;
    std::size_t word;
    Word constant;
    int rotation;
};

/// The lines of the 1992 design differ only in their constants.
struct Original {
    static constexpr std::size_t words = 4, rounds = 3;
    static constexpr std::tuple functions{add_x_selects, add_majority, add_parity};

    static constexpr Step step(Line line, std::size_t round, std::size_t i) {
        constexpr Sixteen order[] = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
                                     {7, 4, 13, 1, 10, 6, 15, 3, 12, 0, 9, 5, 14, 2, 11, 8},
                                     {3, 10, 2, 4, 9, 15, 8, 1, 14, 7, 0, 6, 11, 13, 5, 12}};
        constexpr Sixteen rotations[] = {{11, 14, 15, 12, 5, 8, 7, 9, 11, 13, 14, 15, 6, 7, 9, 8},
                                         {7, 6, 8, 13, 11, 9, 7, 15, 7, 12, 15, 9, 7, 11, 13, 12},
                                         {11, 13, 14, 7, 14, 9, 13, 15, 6, 8, 13, 6, 12, 5, 7, 5}};
        constexpr Word right_constants[] = {cube_roots[0], 0, cube_roots[1]};
        const Word constant = line == Line::left ? left_constants[round] : right_constants[round];
        return {round, order[round][i], constant, rotations[round][i]};
    }
};

/// RIPEMD-128 and RIPEMD-160 have a round for each word of state.
template <std::size_t Words>
struct Strengthened {
    static constexpr std::size_t words = Words, rounds = Words;
    static constexpr std::tuple functions{add_parity, add_x_selects, add_z_flips, add_z_selects,
                                          add_x_flips};

    static constexpr Step step(Line line, std::size_t round, std::size_t i) {
        constexpr Sixteen rho{7, 4, 13, 1, 10, 6, 15, 3, 12, 0, 9, 5, 2, 14, 11, 8};
        constexpr Sixteen rotation_of_word[] = {
            {11, 14, 15, 12, 5, 8, 7, 9, 11, 13, 14, 15, 6, 7, 9, 8},
            {12, 13, 11, 15, 6, 9, 9, 7, 12, 15, 11, 13, 7, 8, 7, 7},
            {13, 15, 14, 11, 7, 7, 6, 8, 13, 14, 13, 12, 5, 5, 6, 9},
            {14, 11, 12, 14, 8, 6, 5, 5, 15, 12, 15, 14, 9, 9, 8, 6},
            {15, 12, 13, 13, 9, 5, 8, 6, 14, 11, 12, 11, 8, 6, 5, 5}};
        std::size_t word = line == Line::left ? i : (9 * i + 5) % 16;
        for (std::size_t r = 0; r < round; ++r) word = rho[word];
        const int rotation = rotation_of_word[round][word];
        if (line == Line::left) return {round, word, left_constants[round], rotation};
        const std::size_t rounds_to_go = rounds - 1 - round;
        return {rounds_to_go, word, rounds_to_go == 0 ? 0 : cube_roots[round], rotation};
    }
};

template <class Ripemd, Line Side, std::size_t T>
[[gnu::always_inline]] inline void advance(std::array<Word, Ripemd::words>& v,
                                           const std::uint8_t* block) {
    constexpr Step step = Ripemd::step(Side, T / 16, T % 16);
    const Word m = load_word<std::endian::little, Word>(block + 4 * step.word);
    constexpr auto add_function = std::get<step.function>(Ripemd::functions);
    const auto names = variables<T>(v);
    auto &a = std::get<0>(names), &b = std::get<1>(names);
    auto &c = std::get<2>(names), &d = std::get<3>(names);
    a = std::rotl(add_function(a + m + step.constant, b, c, d), step.rotation);
    if constexpr (Ripemd::words == 5) {
        a += std::get<4>(names);
        c = std::rotl(c, 10);
    }
}

template <class Ripemd>
[[gnu::flatten]] void compress(const Lane& lane, std::size_t blocks) {
    constexpr std::size_t n = Ripemd::words;
    auto chain = lane.state->load<std::array<Word, n>>();
    for (const std::uint8_t* block = lane.data; blocks > 0; --blocks, block += 64) {
        const auto old = chain;
        auto left = chain;
        auto right = chain;
        // The two lines are independent, so interleaving them hides each one's latency.
        unroll<16 * Ripemd::rounds>([&](auto t) {
            advance<Ripemd, Line::left, t>(left, block);
            advance<Ripemd, Line::right, t>(right, block);
        });
        unroll<n>([&](auto i) {
            chain[i] = value_barrier(old[(i + 1) % n] + left[(i + 2) % n] + right[(i + 3) % n]);
        });
    }
    lane.state->store(chain);
}

}  // namespace

void ripemd_portable(const Lane* lanes, std::size_t blocks) { compress<Original>(*lanes, blocks); }

void ripemd128_portable(const Lane* lanes, std::size_t blocks) {
    compress<Strengthened<4>>(*lanes, blocks);
}

void ripemd160_portable(const Lane* lanes, std::size_t blocks) {
    compress<Strengthened<5>>(*lanes, blocks);
}

}  // namespace fhash::kernels
