// How a file is cut up for its parity. fhash-parity(5) describes the format, and these choices are
// part of it: a segment is decoded by them even if its header is lost.
#pragma once

#include <vector>

#include "entry/share.hpp"
#include "fs/extents.hpp"

namespace fhash::parity {

/// A segment is a stack of stripes, each of `groups` blocks, and its parity is `rows` more. The
/// blocks above one another form a codeword, so a run of damage is spread over all of them.
struct Layout {
    static constexpr std::size_t header_size = 32;
    static constexpr std::size_t check_size = 4;

    Range range;  // in the file
    std::uint32_t block_size = 0;
    std::uint32_t groups = 0;
    std::uint32_t rows = 0;
    int version = 2;

    std::size_t data_blocks() const { return (range.size() + block_size - 1) / block_size; }
    std::size_t parity_blocks() const { return std::size_t{groups} * rows; }
    std::size_t stripe_size() const { return std::size_t{groups} * block_size; }
    std::size_t stripes() const { return (data_blocks() + groups - 1) / groups; }
    /// In the file. The last may be short.
    Range block(std::size_t index) const {
        const std::uint64_t begin = range.begin + index * block_size;
        return {begin, std::min(begin + block_size, range.end)};
    }

    /// The header, a check for each block, and one for all that.
    std::size_t front_size() const {
        return header_size + check_size * (data_blocks() + parity_blocks() + 1);
    }
    std::size_t stored_size() const { return front_size() + rows * stripe_size(); }
    std::string header() const;
    /// What a stored header says, if a segment can have that range.
    static std::optional<Range> range_in(std::string_view header);
};

/// At some sizes below 8 MiB, version 1 has fewer rows, and so takes less room.
Layout layout_of(Range range, ParityShare share, int version = 2);
/// None for an empty file.
std::vector<Layout> segments_of(std::uint64_t file_size, ParityShare share);
std::uint64_t stored_size(std::uint64_t file_size, ParityShare share);

}  // namespace fhash::parity
