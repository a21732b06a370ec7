// Where chunks begin and end. Every cut depends only on the bytes near it, never on earlier cuts,
// so threads can chunk the segments of one file at once and agree however it was divided.
#pragma once

#include <string>
#include <vector>

#include "pipeline/file_reader.hpp"

namespace fhash::dedup {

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
