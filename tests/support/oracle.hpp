// Seeded test data, and other implementations' opinion of it.
#pragma once

#include <optional>
#include <random>
#include <vector>

#include "hash/algorithm.hpp"

namespace fhash::test {

std::vector<std::uint8_t> random_bytes(std::mt19937_64& random, std::size_t size);

/// Empty if OpenSSL does not offer the algorithm.
std::optional<Digest> openssl_digest(const Algorithm& algorithm, Bytes input);

/// BLAKE3 as its specification puts it, slowly. With a `first_chunk` other than 0 it gives the
/// chaining value of a subtree that begins there.
Digest reference_blake3(Bytes input, std::uint64_t first_chunk = 0);

}  // namespace fhash::test
