#include "dedup/footprint.hpp"

#include <algorithm>
#include <array>

#include "dedup/quick_hash.hpp"

namespace fhash::dedup {

Footprint footprint_of(std::span<const Extent> extents, Range range) {
    Footprint footprint;
    std::uint64_t place = 0;
    bool has_place = true;
    // Contiguous extents are hashed as one, since two files may split them differently.
    std::array<std::uint64_t, 2> continuation{};
    auto extent = std::partition_point(extents.begin(), extents.end(),
                                       [&](const Extent& e) { return e.range.end <= range.begin; });
    for (; extent != extents.end() && extent->range.begin < range.end; ++extent) {
        const std::uint64_t begin = std::max(extent->range.begin, range.begin);
        const std::uint64_t size = std::min(extent->range.end, range.end) - begin;
        footprint.stored += size;
        footprint.own += extent->shared ? 0 : size;
        footprint.owns_compressed |= extent->compressed && !extent->shared;
        has_place = has_place && extent->shared && extent->address != 0;
        if (!has_place) continue;
        if (extent->compressed) {
            const std::array<std::uint64_t, 2> whole{UINT64_MAX, extent->address};
            if (std::exchange(continuation, whole) != whole)
                place = quick_hash(std::span(whole), place);
            continue;
        }
        const std::array start{begin - range.begin, extent->address + begin - extent->range.begin};
        if (start != continuation) place = quick_hash(std::span(start), place);
        continuation = {start[0] + size, start[1] + size};
    }
    if (has_place && footprint.stored > 0) footprint.place = static_cast<std::uint32_t>(place) | 1;
    return footprint;
}

}  // namespace fhash::dedup
