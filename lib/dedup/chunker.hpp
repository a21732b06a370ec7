// Where chunks begin and end. Every cut depends only on the bytes near it, never on earlier cuts,
// so threads can chunk the segments of one file at once and agree however it was divided.
#pragma once

#include <string>
#include <vector>

#include "fs/extents.hpp"

namespace fhash::dedup {

/// Part of a file, in memory.
struct Window {
    Range range;
    /// Null if the whole range is a hole.
    const std::uint8_t* data = nullptr;

    const std::uint8_t* at(std::uint64_t offset) const { return data + (offset - range.begin); }
};

struct Chunking {
    /// The chunk size; the average size if content-defined.
    std::uint64_t size = 0;
    bool content_defined = false;

    /// "4K" or "cdc:16K".
    static Result<Chunking> parse(std::string_view text);
    /// The inverse of parse(), in the largest unit that divides the size.
    std::string name() const;

    /// The range that must be read to cut and hash the chunks that begin in `segment`.
    Range context(Range segment, std::uint64_t file_size) const;
    /// The start of each of those chunks, and then the end of the last. `window` holds the context.
    std::vector<std::uint64_t> cuts(const Window& window, Range segment,
                                    std::uint64_t file_size) const;

    bool operator==(const Chunking&) const = default;
};

}  // namespace fhash::dedup
