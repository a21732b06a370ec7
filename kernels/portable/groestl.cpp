#include "kernels/portable/groestl.hpp"

#include "kernels/portable/words.hpp"

namespace fhash::kernels {
namespace {

/// Eight bytes of the matrix, with row 0 lowest.
using Column = std::uint64_t;
constexpr auto little = std::endian::little;

/// In AES's field, GF(2^8).
constexpr std::uint8_t multiply(unsigned a, unsigned b) {
    unsigned product = 0;
    for (; b != 0; b >>= 1, a = (a << 1) ^ (a >= 0x80 ? 0x11b : 0)) product ^= (b & 1) * a;
    return static_cast<std::uint8_t>(product);
}

constexpr auto aes_sbox = [] {
    std::array<std::uint8_t, 256> box{0x63};
    // 3 generates the field and 0xf6 is its inverse, so `u` stays the inverse of `x`.
    std::uint8_t x = 1;
    std::uint8_t u = 1;
    for (int i = 0; i < 255; ++i, x = multiply(x, 3), u = multiply(u, 0xf6)) {
        box[x] = u ^ std::rotl(u, 1) ^ std::rotl(u, 2) ^ std::rotl(u, 3) ^ std::rotl(u, 4) ^ 0x63;
    }
    return box;
}();

/// What a byte in each row adds to its column, by way of SubBytes and MixBytes.
alignas(64) constexpr auto contributions = [] {
    constexpr unsigned circulant[] = {2, 2, 3, 4, 5, 3, 5, 7};
    std::array<std::array<Column, 256>, 8> table{};
    for (std::size_t byte = 0; byte < 256; ++byte) {
        Column column = 0;
        for (int row = 0; row < 8; ++row) {
            column |= Column{multiply(aes_sbox[byte], circulant[(8 - row) % 8])} << (8 * row);
        }
        for (int row = 0; row < 8; ++row) table[row][byte] = std::rotl(column, 8 * row);
    }
    return table;
}();

struct P {
    static constexpr std::array<std::size_t, 8> shift_ranks{0, 1, 2, 3, 4, 5, 6, 7};
    static Column constant(std::size_t column, Column round) { return (16 * column) ^ round; }
};

struct Q {
    static constexpr std::array<std::size_t, 8> shift_ranks{1, 3, 5, 7, 0, 2, 4, 6};
    static Column constant(std::size_t column, Column round) {
        return ~(P::constant(column, round) << 56);
    }
};

/// Both permutations shift their rows by the same amounts, in different orders.
struct Groestl256 {
    static constexpr std::size_t columns = 8, rounds = 10;
    static constexpr std::array<std::size_t, 8> shifts{0, 1, 2, 3, 4, 5, 6, 7};
};

struct Groestl512 {
    static constexpr std::size_t columns = 16, rounds = 14;
    static constexpr std::array<std::size_t, 8> shifts{0, 1, 2, 3, 4, 5, 6, 11};
};

template <class Groestl>
using Matrix = std::array<Column, Groestl::columns>;

/// A round without its constants. Out of line, the bytes come straight from memory, which takes
/// half the instructions of cutting them out of registers.
template <class Groestl, class Permutation>
[[gnu::noinline]] void substitute_shift_mix(const std::uint8_t* __restrict bytes,
                                            Matrix<Groestl>& out) {
    unroll<Groestl::columns>([&](auto j) {
        Column column = 0;
        unroll<8>([&](auto row) {
            const std::size_t from =
                (j + Groestl::shifts[Permutation::shift_ranks[row]]) % Groestl::columns;
            column ^= contributions[row][bytes[8 * from + row]];
        });
        out[j] = value_barrier(column);
    });
}

template <class Groestl, class Permutation>
void round(Matrix<Groestl>& matrix, std::size_t number) {
    std::array<std::uint8_t, sizeof matrix> bytes;
    unroll<Groestl::columns>([&](auto j) {
        store_word<little>(&bytes[8 * j],
                           value_barrier(matrix[j] ^ Permutation::constant(j, number)));
    });
    substitute_shift_mix<Groestl, Permutation>(bytes.data(), matrix);
}

template <class Groestl>
void compress(const Lane& lane, std::size_t blocks) {
    auto chain = load_words<little, Column, Groestl::columns>(lane.state->bytes.data());
    for (const std::uint8_t* block = lane.data; blocks > 0; --blocks, block += sizeof chain) {
        auto q = load_words<little, Column, Groestl::columns>(block);
        auto p = q;
        unroll<Groestl::columns>([&](auto j) { p[j] ^= chain[j]; });
        for (std::size_t r = 0; r < Groestl::rounds; ++r) {
            round<Groestl, P>(p, r);
            round<Groestl, Q>(q, r);
        }
        unroll<Groestl::columns>([&](auto j) { chain[j] ^= p[j] ^ q[j]; });
    }
    store_words<little>(lane.state->bytes.data(), chain);
}

template <class Groestl>
void output(const State& state, std::uint8_t* digest) {
    const auto chain = load_words<little, Column, Groestl::columns>(state.bytes.data());
    auto p = chain;
    for (std::size_t r = 0; r < Groestl::rounds; ++r) round<Groestl, P>(p, r);
    for (std::size_t j = Groestl::columns / 2; j < Groestl::columns; ++j, digest += 8) {
        store_word<little>(digest, chain[j] ^ p[j]);
    }
}

}  // namespace

void groestl256_portable(const Lane* lanes, std::size_t blocks) {
    compress<Groestl256>(*lanes, blocks);
}

void groestl512_portable(const Lane* lanes, std::size_t blocks) {
    compress<Groestl512>(*lanes, blocks);
}

void groestl256_output(const State& state, std::uint8_t* digest) {
    output<Groestl256>(state, digest);
}

void groestl512_output(const State& state, std::uint8_t* digest) {
    output<Groestl512>(state, digest);
}

}  // namespace fhash::kernels
