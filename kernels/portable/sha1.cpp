#include "kernels/portable/sha1.hpp"

#include "kernels/portable/md_functions.hpp"

namespace fhash::kernels {
namespace {

using Word = std::uint32_t;

constexpr std::array<Word, 4> constants{root2, root3, root5, root10};
constexpr std::tuple functions{add_x_selects, add_parity, add_majority, add_parity};

}  // namespace

[[gnu::flatten]] void sha1_portable(const Lane* lanes, std::size_t blocks) {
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
            auto [a, b, c, d, e] = variables<t>(v);
            e = std::get<t / 20>(functions)(e + w[t % 16] + constants[t / 20], b, c, d);
            e = value_barrier(e) + std::rotl(a, 5);
            b = std::rotl(b, 30);
        });
        unroll<5>([&](auto i) { chain[i] = value_barrier(chain[i] + v[i]); });
    }
    lanes->state->store(chain);
}

}  // namespace fhash::kernels
