#pragma once

#include <span>

#include "fs/extents.hpp"

namespace fhash::dedup {

/// What a stretch of a file takes up on the disk.
struct Footprint {
    /// Its bytes that are not holes.
    std::uint64_t stored = 0;
    /// Of those, the bytes that are shared with nothing: what giving up this copy would free.
    std::uint64_t own = 0;
    /// A fingerprint of where a wholly shared stretch lies; otherwise, or if that is unknown, 0.
    std::uint32_t place = 0;
};

/// `extents` are in order, and may reach beyond `range`.
Footprint footprint_of(std::span<const Extent> extents, Range range);

/// Whether a copy has storage apart from that of the copy that stays.
inline bool is_stored_apart(const Footprint& copy, std::uint32_t kept_place) {
    return copy.own > 0 || (copy.place != 0 && copy.place != kept_place);
}

}  // namespace fhash::dedup
