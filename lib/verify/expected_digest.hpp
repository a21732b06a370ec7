#pragma once

#include "hash/algorithm.hpp"

namespace fhash {

/// Whether the word is a digest as people paste them, perhaps with its algorithm in front.
bool looks_like_digest(std::string_view word);

/// A pasted digest as a list of one line, so that it is judged like any other.
struct Expectation {
    /// `algorithm` may be null. Throws a Failure that says what is wrong with `pasted`.
    static Expectation of(std::string_view pasted, const std::string& path,
                          const Algorithm* algorithm);

    std::string list;
    const Algorithm* algorithm;
};

}  // namespace fhash
