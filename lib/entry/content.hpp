// Telling contents apart by their digests.
#pragma once

#include <functional>

#include "base/mix.hpp"
#include "entry/entry.hpp"

namespace fhash {

/// A key for tables, never 0. It proves nothing.
inline std::uint64_t text_key(std::string_view text) {
    return mix(std::hash<std::string_view>()(text));
}

/// Of a file's digest by `algorithm`, or of a link's target; else 0.
inline std::uint64_t content_key_of(const Entry& entry, const Algorithm& algorithm) {
    if (entry.type == FileType::symlink) return mix(text_key(entry.target));
    const Checksum* const checksum = entry.checksums.find(algorithm);
    return checksum != nullptr ? text_key(text_of(checksum->digest.bytes())) : 0;
}

/// Those by `algorithms`, in that order. Empty unless all are there.
inline Checksums checksums_by(const AlgorithmList& algorithms, const Checksums& all) {
    Checksums chosen;
    for (std::size_t i = 0; i < algorithms.size(); ++i) {
        const Checksum* const checksum = all.find(algorithms[i]);
        if (checksum == nullptr) return {};
        chosen.add(*checksum);
    }
    return chosen;
}

}  // namespace fhash
