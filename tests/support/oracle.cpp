#include "support/oracle.hpp"

#include <openssl/evp.h>

namespace fhash::test {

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
    std::array<std::uint8_t, EVP_MAX_MD_SIZE> digest{};
    std::size_t size = 0;
    if (EVP_Q_digest(nullptr, std::string(algorithm.name).c_str(), nullptr, input.data(),
                     input.size(), digest.data(), &size) != 1) {
        return std::nullopt;
    }
    return Digest(Bytes(digest).first(size));
}

}  // namespace fhash::test
