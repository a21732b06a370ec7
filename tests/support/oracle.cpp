#include "support/oracle.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <bit>

#include "kernels/portable/sha2.hpp"
#include "kernels/portable/words.hpp"

namespace fhash::test {
namespace {

using Chain = std::array<std::uint32_t, 8>;
constexpr auto little = std::endian::little;
constexpr std::uint32_t chunk_start = 1, chunk_end = 2, parent = 4, root = 8;

Chain compress(const Chain& chain, Bytes block, std::uint64_t counter, std::uint32_t flags) {
    std::array<std::uint8_t, 64> padded{};
    std::copy(block.begin(), block.end(), padded.begin());
    auto m = kernels::load_words<little, std::uint32_t, 16>(padded.data());
    std::uint32_t v[16];
    std::copy_n(chain.begin(), 8, v);
    std::copy_n(kernels::sha256_iv.begin(), 4, v + 8);
    v[12] = static_cast<std::uint32_t>(counter);
    v[13] = static_cast<std::uint32_t>(counter >> 32);
    v[14] = static_cast<std::uint32_t>(block.size());
    v[15] = flags;
    constexpr int places[8][4] = {{0, 4, 8, 12},  {1, 5, 9, 13},  {2, 6, 10, 14}, {3, 7, 11, 15},
                                  {0, 5, 10, 15}, {1, 6, 11, 12}, {2, 7, 8, 13},  {3, 4, 9, 14}};
    for (int round = 0; round < 7; ++round) {
        for (std::size_t i = 0; i < 16; ++i) {
            const auto& [a, b, c, d] = places[i / 2];
            v[a] += v[b] + m[i];
            v[d] = std::rotr(v[d] ^ v[a], i % 2 == 0 ? 16 : 8);
            v[c] += v[d];
            v[b] = std::rotr(v[b] ^ v[c], i % 2 == 0 ? 12 : 7);
        }
        m = {m[2], m[6],  m[3],  m[10], m[7], m[0],  m[4],  m[13],
             m[1], m[11], m[12], m[5],  m[9], m[14], m[15], m[8]};
    }
    Chain result;
    for (std::size_t i = 0; i < 8; ++i) result[i] = v[i] ^ v[i + 8];
    return result;
}

Chain subtree(Bytes input, std::uint64_t first_chunk, std::uint32_t last_flag) {
    if (input.size() > 1024) {
        const std::size_t left = std::bit_floor(input.size() - 1);
        std::array<std::uint8_t, 64> block;
        kernels::store_words<little>(block.data(), subtree(input.first(left), first_chunk, 0));
        kernels::store_words<little>(&block[32],
                                     subtree(input.subspan(left), first_chunk + left / 1024, 0));
        return compress(kernels::sha256_iv, block, 0, parent | last_flag);
    }
    Chain chain = kernels::sha256_iv;
    std::uint32_t flags = chunk_start;
    for (; input.size() > 64; input = input.subspan(64), flags = 0)
        chain = compress(chain, input.first(64), first_chunk, flags);
    return compress(chain, input, first_chunk, flags | chunk_end | last_flag);
}

}  // namespace

Digest reference_blake3(Bytes input, std::uint64_t first_chunk) {
    std::array<std::uint8_t, 32> digest;
    kernels::store_words<little>(digest.data(),
                                 subtree(input, first_chunk, first_chunk == 0 ? root : 0));
    return Digest(digest);
}

std::vector<std::uint8_t> random_bytes(std::mt19937_64& random, std::size_t size) {
    std::vector<std::uint8_t> bytes(size + sizeof(std::uint64_t));
    for (std::size_t at = 0; at < size; at += sizeof(std::uint64_t)) {
        const std::uint64_t word = random();
        std::memcpy(&bytes[at], &word, sizeof word);
    }
    bytes.resize(size);
    return bytes;
}

std::optional<Digest> openssl_digest(const Algorithm& algorithm, Bytes input) {
    if (algorithm.name == "ripemd") return std::nullopt;  // OpenSSL's alias for RIPEMD-160
    const std::string name(algorithm.name == "blake2b" ? "BLAKE2b512" : algorithm.name);
    std::array<std::uint8_t, EVP_MAX_MD_SIZE> digest{};
    std::size_t size = 0;
    if (EVP_Q_digest(nullptr, name.c_str(), nullptr, input.data(), input.size(), digest.data(),
                     &size) != 1) {
        return std::nullopt;
    }
    return Digest(Bytes(digest).first(size));
}

}  // namespace fhash::test
