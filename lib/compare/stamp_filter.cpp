#include "compare/stamp_filter.hpp"

#include <array>

#include "base/mix.hpp"
#include "compare/mtimes.hpp"

namespace fhash {
namespace {

constexpr std::size_t bit_count = 32 * mib;

std::array<std::size_t, 2> bits_of(std::uint64_t size, Timestamp mtime) {
    return {mix(size, rounded_down(mtime), 0) % bit_count,
            mix(size, rounded_up(mtime), 1) % bit_count};
}

}  // namespace

StampFilter::StampFilter(EntrySource& records) : once_(bit_count), twice_(bit_count) {
    records.scan_records([&](const Entry& entry) {
        if (!entry.size || !entry.mtime) return;
        for (const std::size_t bit : bits_of(*entry.size, *entry.mtime)) {
            twice_[bit] = once_[bit];
            once_[bit] = true;
        }
    });
}

bool StampFilter::may_hold(const std::vector<bool>& bits, const Entry& found) {
    if (!found.size || !found.mtime) return false;
    const auto [down, up] = bits_of(*found.size, *found.mtime);
    return bits[down] || bits[up];
}

}  // namespace fhash
