#include "kernels/portable/sha1.hpp"

#include "kernels/portable/words.hpp"

namespace fhash::kernels {
namespace {

using Word = std::uint32_t;

// The square roots of 2, 3, 5 and 10, times 2^30.
constexpr std::array<Word, 4> square_roots{0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};

template <std::size_t Round>
Word function(Word b, Word c, Word d) {
    if constexpr (Round == 0) return d ^ (b & (c ^ d));
    if constexpr (Round == 2) return (c & d) + (b & (c ^ d));
    return b ^ c ^ d;
}

}  // namespace

void sha1_portable(const Lane* lanes, std::size_t blocks) {
    auto chain = lanes->state->load<std::array<Word, 5>>();
    for (const std::uint8_t* block = lanes->data; blocks > 0; --blocks, block += 64) {
        std::array<Word, 16> w;
        auto v = chain;
        unroll<80>([&](auto t) {
            if constexpr (t < 16) {
                w[t] = load_word<std::endian::big, Word>(block + 4 * t);
            } else {
                w[t % 16] =
                    std::rotl(w[t % 16] ^ w[(t - 14) % 16] ^ w[(t - 8) % 16] ^ w[(t - 3) % 16], 1);
            }
            auto [a, b, c, d, e] = variables(v, t);
            e = settled(e + w[t % 16] + square_roots[t / 20] + function<t / 20>(b, c, d)) +
                std::rotl(a, 5);
            b = std::rotl(b, 30);
        });
        unroll<5>([&](auto i) { chain[i] = settled(chain[i] + v[i]); });
    }
    lanes->state->store(chain);
}

}  // namespace fhash::kernels
