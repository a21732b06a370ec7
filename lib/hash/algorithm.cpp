// Finding an algorithm by name. The algorithms themselves are in table.cpp.
#include "hash/algorithm.hpp"

#include <cctype>

#include "base/error.hpp"
#include "base/units.hpp"

namespace fhash {
namespace {

std::string canonical(std::string_view name) {
    std::string letters;
    for (const unsigned char c : name) {
        if (c != '-' && c != '_' && c != '/') letters += static_cast<char>(std::tolower(c));
    }
    // OpenSSL 3 spells the family out: SHA2-256.
    for (const std::string_view size : {"224", "256", "384", "512", "512224", "512256"}) {
        if (letters == std::string("sha2").append(size)) letters.erase(3, 1);
    }
    // The BSDs write SHA512t256.
    if (letters == "sha512t256") letters.erase(6, 1);
    if (letters == "blake2b512") return "blake2b";
    if (letters == "xxh364") return "xxh3";
    if (letters == "xxh3128") return "xxh128";
    return letters;
}

// Those of cksum, OpenSSL, RHash, hashdeep, xxhsum and the cloud stores.
constexpr std::string_view lacking_names[] = {
    "Adler-32",    "BLAKE2bp",    "BLAKE2s",    "BLAKE2s-256", "BLAKE2sp",     "BLAKE2b-160",
    "BLAKE2b-224", "BLAKE2b-384", "CRC-32C",    "CRC-64",      "ED2K",         "GOST",
    "GOST94",      "GOST12-256",  "GOST12-512", "MD2",         "RIPEMD-256",   "RIPEMD-320",
    "SHA-512/224", "SHAKE128",    "SHAKE256",   "SM3",         "Streebog-256", "Streebog-512",
    "Tiger",       "TTH",         "Whirlpool",  "XXH32"};

const Algorithm* find_with_part_size(const Algorithm& algorithm, std::string_view word) {
    if (canonical(word) == "any") return with_any_part_size(algorithm.digest_size);
    const auto size = parse_size(word);
    return size && *size >= mib && *size <= 5 * gib ? with_part_size(algorithm, *size) : nullptr;
}

}  // namespace

const Algorithm& sha256() noexcept { return algorithms().front(); }

const Algorithm* find_algorithm(std::string_view name) {
    for (const Algorithm& algorithm : algorithms()) {
        if (name == algorithm.name || name == algorithm.tag) return &algorithm;
    }
    const std::size_t colon = name.find(':');
    const std::string wanted = canonical(name.substr(0, colon));
    for (const Algorithm& algorithm : algorithms()) {
        if (wanted != canonical(algorithm.name) && wanted != canonical(algorithm.tag)) continue;
        if (colon == std::string_view::npos) return &algorithm;
        if (algorithm.counts_parts) return find_with_part_size(algorithm, name.substr(colon + 1));
    }
    return nullptr;
}

std::string_view lacking_algorithm(std::string_view name) {
    const std::string wanted = canonical(name);
    for (const std::string_view lacking : lacking_names) {
        if (wanted == canonical(lacking)) return lacking;
    }
    return {};
}

const Algorithm& algorithm_named(std::string_view name) {
    if (const Algorithm* found = find_algorithm(name)) return *found;
    if (const Algorithm* base = find_algorithm(name.substr(0, name.find(':')));
        base != nullptr && base->counts_parts)
        throw Failure("'" + std::string(name) + "': give a part size from 1M to 5G, as in " +
                      std::string(base->name) + ":16M");
    const std::string_view lacking = lacking_algorithm(name);
    std::string message = lacking.empty()
                              ? "unknown algorithm '" + std::string(name) + "'; known are"
                              : std::string(lacking) + " is an algorithm that fhash lacks; it has";
    for (const Algorithm& algorithm : algorithms()) message.append(" ").append(algorithm.name);
    throw Failure(message);
}

}  // namespace fhash
