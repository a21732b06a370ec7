// An inventory's files, made up without a disk.
#pragma once

#include <array>

#include "dedup/duplicate_runs.hpp"

namespace fhash::test {

/// Files named a, b, c and so on, all of one size and on device 0.
inline std::vector<dedup::File> files_of_size(std::size_t count, std::uint64_t size) {
    std::vector<dedup::File> files;
    files.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        files.push_back({.location = {std::string(1, static_cast<char>('a' + i))},
                         .status = {.size = size, .links = 1}});
    }
    return files;
}

inline dedup::FileList list_of(const std::vector<dedup::File>& files) {
    dedup::FileList list;
    for (const dedup::File& file : files) list.add(file);
    return list;
}

/// Target, source and length, in a form that can be compared and printed.
using Runs = std::vector<std::array<std::uint64_t, 3>>;

}  // namespace fhash::test
