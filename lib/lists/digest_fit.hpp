// The forms in which tools write a digest, beside its standard one.
#pragma once

#include "hash/checksums.hpp"

namespace fhash {

enum class DigestFit : std::uint8_t {
    none,
    equal,
    /// As by `xxhsum --little-endian`.
    reversed,
    /// As by `b3sum --length`: the shorter digest begins the longer.
    other_length,
};

bool may_be_reversed(const Algorithm& algorithm);
Digest reversed(const Digest& digest);
DigestFit fit_of(const Digest& listed, const Checksum& found);

}  // namespace fhash
