#include "kernels/portable/keccak.hpp"

#include "kernels/portable/words.hpp"

namespace fhash::kernels {
namespace {

using Word = std::uint64_t;

constexpr auto round_constants = [] {
    std::array<Word, 24> constants{};
    unsigned lfsr = 1;
    for (Word& constant : constants) {
        for (unsigned j = 0; j < 7; ++j, lfsr = (lfsr << 1) ^ (lfsr >= 0x80 ? 0x171 : 0)) {
            constant |= Word{lfsr & 1} << ((1U << j) - 1);
        }
    }
    return constants;
}();

struct Source {
    std::size_t word;
    int rotation;
};

/// Rho and pi: where each word comes from, and how far it is rotated.
constexpr auto sources = [] {
    std::array<Source, 25> table{};
    std::size_t x = 1;
    std::size_t y = 0;
    for (int t = 1; t <= 24; ++t) {
        const std::size_t from = x + 5 * y;
        x = std::exchange(y, (2 * x + 3 * y) % 5);
        table[x + 5 * y] = {from, t * (t + 1) / 2 % 64};
    }
    return table;
}();

// The designers' lane complementing: with these six words kept inverted, chi needs about one NOT
// in each row instead of five.
constexpr bool inverted(std::size_t word) {
    return word == 1 || word == 2 || word == 8 || word == 12 || word == 17 || word == 20;
}

constexpr bool inverted_before_chi(std::size_t word) {
    const std::size_t from = sources[word].word;
    bool result = inverted(from);
    for (std::size_t row = 0; row < 25; row += 5) {
        result ^= inverted(row + (from + 4) % 5) != inverted(row + (from + 1) % 5);
    }
    return result;
}

void toggle_inversion(KeccakState& state) {
    unroll<25>([&](auto i) {
        if constexpr (inverted(i)) state[i] = ~state[i];
    });
}

/// a ^ (~b & c), where the three inputs and the result may each be inverted.
template <std::size_t Row, std::size_t X>
Word chi(const std::array<Word, 5>& row) {
    constexpr bool b_inverted = inverted_before_chi(5 * Row + (X + 1) % 5);
    constexpr bool c_inverted = inverted_before_chi(5 * Row + (X + 2) % 5);
    constexpr bool flips = inverted_before_chi(5 * Row + X) != inverted(5 * Row + X);
    const Word a = row[X], b = row[(X + 1) % 5], c = row[(X + 2) % 5];
    if constexpr (b_inverted != c_inverted) {
        return (flips == c_inverted ? a : ~a) ^ (b_inverted ? b & c : b | c);
    } else if constexpr (flips) {
        return a ^ (b_inverted ? ~b | c : b | ~c);
    } else {
        return a ^ (b_inverted ? b & ~c : ~b & c);
    }
}

[[gnu::noinline]] void round(const KeccakState& in, KeccakState& out, Word constant) {
    std::array<Word, 5> parity;
    unroll<5>(
        [&](auto x) { parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20]; });
    std::array<Word, 5> theta;
    unroll<5>([&](auto x) {
        theta[x] = value_barrier(parity[(x + 4) % 5] ^ std::rotl(parity[(x + 1) % 5], 1));
    });
    unroll<5>([&](auto y) {
        std::array<Word, 5> row;
        unroll<5>([&](auto x) {
            const Source source = sources[5 * y + x];
            row[x] = std::rotl(in[source.word] ^ theta[source.word % 5], source.rotation);
        });
        unroll<5>([&](auto x) { out[5 * y + x] = value_barrier(chi<decltype(y)::value, x>(row)); });
    });
    out[0] ^= constant;
}

template <std::size_t DigestBits>
void absorb(const Lane& lane, std::size_t blocks) {
    constexpr std::size_t block_size = keccak_block_size(DigestBits);
    auto state = lane.state->load<KeccakState>();
    toggle_inversion(state);
    for (const std::uint8_t* block = lane.data; blocks > 0; --blocks, block += block_size) {
        unroll<block_size / 8>([&](auto i) {
            state[i] =
                value_barrier(state[i] ^ load_word<std::endian::little, Word>(block + 8 * i));
        });
        for (std::size_t r = 0; r < round_constants.size(); r += 2) {
            KeccakState between;
            round(state, between, round_constants[r]);
            round(between, state, round_constants[r + 1]);
        }
    }
    toggle_inversion(state);
    lane.state->store(state);
}

}  // namespace

void keccak224_portable(const Lane* lanes, std::size_t blocks) { absorb<224>(*lanes, blocks); }
void keccak256_portable(const Lane* lanes, std::size_t blocks) { absorb<256>(*lanes, blocks); }
void keccak384_portable(const Lane* lanes, std::size_t blocks) { absorb<384>(*lanes, blocks); }
void keccak512_portable(const Lane* lanes, std::size_t blocks) { absorb<512>(*lanes, blocks); }

}  // namespace fhash::kernels
