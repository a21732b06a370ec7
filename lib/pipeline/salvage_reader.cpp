#include "pipeline/salvage_reader.hpp"

#include <algorithm>

namespace fhash {

void append_range(std::vector<Range>& ranges, Range range) {
    if (!ranges.empty() && ranges.back().end == range.begin) {
        ranges.back().end = range.end;
    } else {
        ranges.push_back(range);
    }
}

bool overlaps(const std::vector<Range>& sorted, Range range) {
    const auto next = std::partition_point(sorted.begin(), sorted.end(),
                                           [&](Range other) { return other.end <= range.begin; });
    return next != sorted.end() && next->begin < range.end;
}

bool SalvageReader::read_exactly(Range range, std::uint8_t* into) {
    const auto window = reader_.window({range.begin / sector_size * sector_size, range.end});
    if (window && window->data != nullptr) {
        std::copy_n(window->at(range.begin), range.size(), into);
    } else {
        std::fill_n(into, range.size(), 0);
    }
    return static_cast<bool>(window);
}

std::vector<Range> SalvageReader::read(std::uint64_t offset, std::span<std::uint8_t> into) {
    constexpr std::uint64_t longest_read = 256 * kib;
    const std::uint64_t end = std::clamp(file_.status.size, offset, offset + into.size());
    std::vector<Range> lost;
    for (Range part{offset, offset}; part.end < end;) {
        part = {part.end, std::min((part.end / longest_read + 1) * longest_read, end)};
        if (read_exactly(part, &into[part.begin - offset])) continue;
        for (Range sector{part.begin, part.begin}; sector.end < part.end;) {
            sector = {sector.end, std::min((sector.end / sector_size + 1) * sector_size, part.end)};
            if (read_exactly(sector, &into[sector.begin - offset])) continue;
            append_range(lost, sector);
            append_range(bad_sectors_, sector);
        }
    }
    const std::span<std::uint8_t> beyond = into.subspan(end - offset);
    std::fill(beyond.begin(), beyond.end(), 0);
    if (!beyond.empty()) append_range(lost, {end, offset + into.size()});
    return lost;
}

}  // namespace fhash
