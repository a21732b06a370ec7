#include "kernels/portable/md4.hpp"

#include "kernels/portable/md_functions.hpp"

namespace fhash::kernels {
namespace {

using Word = std::uint32_t;

struct Round {
    Word constant;
    std::array<std::size_t, 16> words;
    std::array<int, 4> rotations;
};

constexpr Round rounds[] = {
    {0, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, {3, 7, 11, 19}},
    {root2, {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15}, {3, 5, 9, 13}},
    {root3, {0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15}, {3, 9, 11, 15}}};

constexpr std::tuple functions{add_x_selects, add_majority, add_parity};

}  // namespace

[[gnu::flatten]] void md4_portable(const Lane* lanes, std::size_t blocks) {
    auto chain = lanes->state->load<std::array<Word, 4>>();
    for (const std::uint8_t* block = lanes->data; blocks > 0; --blocks, block += 64) {
        auto v = chain;
        unroll<48>([&](auto t) {
            constexpr Round round = rounds[t / 16];
            const Word m = load_word<std::endian::little, Word>(block + 4 * round.words[t % 16]);
            auto [a, b, c, d] = variables<t>(v);
            a = std::get<t / 16>(functions)(a + m + round.constant, b, c, d);
            a = std::rotl(a, round.rotations[t % 4]);
        });
        unroll<4>([&](auto i) { chain[i] = value_barrier(chain[i] + v[i]); });
    }
    lanes->state->store(chain);
}

}  // namespace fhash::kernels
