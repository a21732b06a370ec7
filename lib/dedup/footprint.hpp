#pragma once

#include <span>

#include "fs/extents.hpp"

namespace fhash::dedup {

/// The disk space used by a range of a file.
struct Footprint {
    /// Bytes that are not holes.
    std::uint64_t stored = 0;
    /// Stored bytes in unshared extents: what deduplicating this copy would free.
    std::uint64_t own = 0;
    /// A hash of the physical addresses if all extents are shared and located, otherwise 0.
    std::uint32_t place = 0;
    /// Some of `own` is compressed, and would free less.
    bool owns_compressed = false;
};

/// `extents` are sorted, and may extend beyond `range`.
Footprint footprint_of(std::span<const Extent> extents, Range range);

/// Whether a copy is known to use other extents than the kept copy, so that a reflink is useful.
inline bool is_stored_apart(const Footprint& copy, std::uint32_t kept_place) {
    return copy.own > 0 || (copy.place != 0 && copy.place != kept_place);
}

}  // namespace fhash::dedup
