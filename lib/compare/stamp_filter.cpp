#include "compare/stamp_filter.hpp"

#include "base/mix.hpp"
#include "compare/mtimes.hpp"

namespace fhash {
namespace {

constexpr std::size_t bit_count = 32 * mib;

std::array<std::size_t, 2> places_of(std::uint64_t key) {
    return {key % bit_count, (key >> 32) % bit_count};
}

}  // namespace

StampFilter::StampFilter(EntrySource& records) {
    records.scan_records([&](const Entry& entry) {
        if (!entry.size || !entry.mtime) return;
        bits_.resize(bit_count);
        // A file that is known to be corrupt is recognised whatever its mtime.
        for (const std::uint64_t key :
             {entry.corrupt ? mix(*entry.size) : mix(*entry.size, rounded_down(*entry.mtime), 0),
              mix(*entry.size, rounded_up(*entry.mtime), 1)}) {
            for (const std::size_t place : places_of(key)) bits_[place] = true;
        }
    });
}

bool StampFilter::may_hold(const Entry& found) const {
    if (bits_.empty() || !found.size || !found.mtime) return false;
    const auto has = [&](std::uint64_t key) {
        const auto [first, second] = places_of(key);
        return bits_[first] && bits_[second];
    };
    return has(mix(*found.size)) || has(mix(*found.size, rounded_down(*found.mtime), 0)) ||
           has(mix(*found.size, rounded_up(*found.mtime), 1));
}

}  // namespace fhash
