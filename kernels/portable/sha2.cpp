#include "kernels/portable/sha2.hpp"

#include "kernels/portable/words.hpp"

namespace fhash::kernels {
namespace {

// The fractional parts of the cube roots of the first 80 primes. SHA-256 takes their upper halves.
constexpr std::array<std::uint64_t, 80> cube_roots{
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817};

using Rotations = std::array<int, 3>;

struct Sha256 {
    using Word = std::uint32_t;
    static constexpr std::size_t rounds = 64;
    static constexpr Rotations sum0{2, 13, 22}, sum1{6, 11, 25};
    static constexpr Rotations sigma0{7, 18, 3}, sigma1{17, 19, 10};
};

struct Sha512 {
    using Word = std::uint64_t;
    static constexpr std::size_t rounds = 80;
    static constexpr Rotations sum0{28, 34, 39}, sum1{14, 18, 41};
    static constexpr Rotations sigma0{1, 8, 7}, sigma1{19, 61, 6};
};

// Nested rotations need fewer copies on processors whose rotate overwrites its operand.
template <class Word>
Word sum(Word x, Rotations r) {
    return std::rotr(std::rotr(std::rotr(x, r[2] - r[1]) ^ x, r[1] - r[0]) ^ x, r[0]);
}

template <class Word>
Word sigma(Word x, Rotations r) {
    return std::rotr(std::rotr(x, r[1] - r[0]) ^ x, r[0]) ^ (x >> r[2]);
}

template <class Sha>
[[gnu::flatten]] void compress(const Lane& lane, std::size_t blocks) {
    using Word = typename Sha::Word;
    auto chain = lane.state->load<std::array<Word, 8>>();
    for (const std::uint8_t* block = lane.data; blocks > 0; --blocks, block += 16 * sizeof(Word)) {
        std::array<Word, 16> w;
        auto v = chain;
        unroll<Sha::rounds>([&](auto t) {
            if constexpr (t < 16) {
                w[t] = load_word<std::endian::big, Word>(block + t * sizeof(Word));
            } else {
                w[t % 16] += sigma(w[(t - 15) % 16], Sha::sigma0) + w[(t - 7) % 16] +
                             sigma(w[(t - 2) % 16], Sha::sigma1);
            }
            auto [a, b, c, d, e, f, g, h] = variables<t>(v);
            constexpr auto k = static_cast<Word>(cube_roots[t] >> (64 - 8 * sizeof(Word)));
            h += k + w[t % 16] + (g ^ (e & (f ^ g))) + sum(e, Sha::sum1);
            d += h;
            h += sum(a, Sha::sum0) + (b ^ ((a ^ b) & (b ^ c)));
        });
        unroll<8>([&](auto i) { chain[i] += v[i]; });
    }
    lane.state->store(chain);
}

}  // namespace

void sha256_portable(const Lane* lanes, std::size_t blocks) { compress<Sha256>(*lanes, blocks); }
void sha512_portable(const Lane* lanes, std::size_t blocks) { compress<Sha512>(*lanes, blocks); }

}  // namespace fhash::kernels
