#include "parity/layout.hpp"

#include <algorithm>

#include "base/little_endian.hpp"

namespace fhash::parity {
namespace {

constexpr std::uint64_t segment_size = 256 * mib;
constexpr std::uint64_t sector_size = 4096;
constexpr std::uint64_t longest_codeword = 255;
constexpr std::uint64_t most_rows = 8;  // the work grows with them

constexpr std::uint64_t divided_up(std::uint64_t a, std::uint64_t b) { return (a + b - 1) / b; }

}  // namespace

Layout layout_of(Range range, ParityShare share, int version) {
    const std::uint64_t size = range.size();
    const std::uint64_t block = size >= 4 * mib ? sector_size : std::min(size, kib);
    const std::uint64_t blocks = divided_up(size, block);
    // A run that begins within a block reaches one more.
    const std::uint64_t longest_run = divided_up(share.of(size) * 9 / 10 + 1, block) + 1;
    const std::uint64_t least =
        std::min(std::max(longest_run, divided_up(sector_size, block)), blocks);
    const std::uint64_t most = std::min(
        std::max(least, (share.of(size) + sector_size) / (block + Layout::check_size)), blocks);
    std::uint64_t rows = std::min(most_rows, most);
    while (rows > 1 && (most / rows * rows < least ||
                        divided_up(blocks, most / rows) + rows > longest_codeword))
        --rows;
    std::uint64_t groups = most / rows;
    // A row in the longest codeword costs 0.4%.
    const auto promised_rows = std::min<std::uint64_t>({4, share.hundredths / 50U, blocks});
    if (version > 1 && rows < promised_rows) {
        rows = promised_rows;
        groups = std::max(divided_up(least, rows), divided_up(blocks, longest_codeword - rows));
    }
    return {range, static_cast<std::uint32_t>(block), static_cast<std::uint32_t>(groups),
            static_cast<std::uint32_t>(rows), version};
}

std::string Layout::header() const {
    std::string bytes = "FHPARv" + std::to_string(version) + '\n';
    append_little_endian(bytes, range.begin, 8);
    for (const std::uint64_t field :
         {range.size(), std::uint64_t{block_size}, std::uint64_t{groups}, std::uint64_t{rows}})
        append_little_endian(bytes, field, 4);
    return bytes;
}

std::optional<Range> Layout::range_in(std::string_view header) {
    if (header.size() < header_size) return std::nullopt;
    const std::uint64_t begin = from_little_endian(header.substr(8, 8));
    const std::uint64_t size = from_little_endian(header.substr(16, 4));
    if (begin % segment_size != 0 || size == 0 || size >= 2 * segment_size) return std::nullopt;
    return Range{begin, begin + size};
}

// The last takes the rest, so that none is too short for a run of the promised length.
std::vector<Layout> segments_of(std::uint64_t file_size, ParityShare share) {
    std::vector<Layout> segments;
    for (Range range; range.end < file_size;) {
        range = {range.end,
                 file_size - range.end < 2 * segment_size ? file_size : range.end + segment_size};
        segments.push_back(layout_of(range, share));
    }
    return segments;
}

std::uint64_t stored_size(std::uint64_t file_size, ParityShare share) {
    std::uint64_t total = 0;
    for (const Layout& layout : segments_of(file_size, share)) total += layout.stored_size();
    return total;
}

}  // namespace fhash::parity
