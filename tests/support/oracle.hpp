// Seeded test data, and OpenSSL's opinion of it.
#pragma once

#include <optional>
#include <random>
#include <vector>

#include "hash/algorithm.hpp"

namespace fhash::test {

std::vector<std::uint8_t> random_bytes(std::mt19937_64& random, std::size_t size);

/// Empty if OpenSSL does not offer the algorithm.
std::optional<Digest> openssl_digest(const Algorithm& algorithm, Bytes input);

}  // namespace fhash::test
