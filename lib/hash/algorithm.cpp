// Finding an algorithm by name. The algorithms themselves are in table.cpp.
#include "hash/algorithm.hpp"

#include <cctype>

#include "base/error.hpp"

namespace fhash {
namespace {

std::string canonical(std::string_view name) {
    std::string letters;
    for (const unsigned char c : name) {
        if (c != '-' && c != '_' && c != '/') letters += static_cast<char>(std::tolower(c));
    }
    // OpenSSL 3 spells the family out: SHA2-256.
    for (const std::string_view size : {"224", "256", "384", "512", "512256"}) {
        if (letters == std::string("sha2").append(size)) letters.erase(3, 1);
    }
    // The BSDs write SHA512t256.
    if (letters == "sha512t256") letters.erase(6, 1);
    return letters;
}

}  // namespace

const Algorithm& sha256() { return algorithms().front(); }

const Algorithm* find_algorithm(std::string_view name) {
    for (const Algorithm& algorithm : algorithms()) {
        if (name == algorithm.name || name == algorithm.tag) return &algorithm;
    }
    const std::string wanted = canonical(name);
    for (const Algorithm& algorithm : algorithms()) {
        if (wanted == canonical(algorithm.name) || wanted == canonical(algorithm.tag)) {
            return &algorithm;
        }
    }
    return nullptr;
}

const Algorithm& algorithm_named(std::string_view name) {
    if (const Algorithm* found = find_algorithm(name)) return *found;
    std::string message = "unknown algorithm '" + std::string(name) + "'; known are";
    for (const Algorithm& algorithm : algorithms()) message.append(" ").append(algorithm.name);
    throw Failure(message);
}

}  // namespace fhash
