// XXH3 finds candidates and keys the index. It never decides that two things are equal.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>
#include <span>

namespace fhash::dedup {

template <class Item, std::size_t count>
std::uint64_t quick_hash(std::span<Item, count> items, std::uint64_t seed) {
    return XXH3_64bits_withSeed(items.data(), items.size_bytes(), seed);
}

}  // namespace fhash::dedup
