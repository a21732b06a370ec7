#pragma once

#include <cstdint>

namespace fhash {

/// A key for tables, from any number of integers. It is never 0, and proves nothing.
template <class... Numbers>
constexpr std::uint64_t mix(Numbers... numbers) {
    std::uint64_t key = 0;
    for (const std::uint64_t number : {static_cast<std::uint64_t>(numbers)...}) {  // SplitMix64
        key += number + 0x9e3779b97f4a7c15;
        key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9;
        key = (key ^ (key >> 27)) * 0x94d049bb133111eb;
        key ^= key >> 31;
    }
    return key == 0 ? 1 : key;
}

}  // namespace fhash
