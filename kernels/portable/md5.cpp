#include "kernels/portable/md5.hpp"

#include "kernels/portable/md_functions.hpp"

namespace fhash::kernels {
namespace {

using Word = std::uint32_t;

// The fractional parts of |sin(1)| to |sin(64)|.
constexpr std::array<Word, 64> sines{
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391};

struct Round {
    std::size_t first_word;
    std::size_t word_stride;
    std::array<int, 4> rotations;
};

constexpr Round rounds[] = {{0, 1, {7, 12, 17, 22}},
                            {1, 5, {5, 9, 14, 20}},
                            {5, 3, {4, 11, 16, 23}},
                            {0, 7, {6, 10, 15, 21}}};

constexpr std::tuple functions{add_x_selects, add_z_selects, add_parity, add_y_flips};

}  // namespace

[[gnu::flatten]] void md5_portable(const Lane* lanes, std::size_t blocks) {
    auto chain = lanes->state->load<std::array<Word, 4>>();
    for (const std::uint8_t* block = lanes->data; blocks > 0; --blocks, block += 64) {
        auto v = chain;
        unroll<64>([&](auto t) {
            constexpr Round round = rounds[t / 16];
            constexpr std::size_t index = (round.first_word + round.word_stride * t) % 16;
            const Word m = load_word<std::endian::little, Word>(block + 4 * index);
            auto [a, b, c, d] = variables<t>(v);
            a = std::get<t / 16>(functions)(a + m + sines[t], b, c, d);
            a = b + std::rotl(a, round.rotations[t % 4]);
        });
        unroll<4>([&](auto i) { chain[i] = value_barrier(chain[i] + v[i]); });
    }
    lanes->state->store(chain);
}

}  // namespace fhash::kernels
