#pragma once

#include <functional>

#include "dedup/file_list.hpp"
#include "fs/sorter.hpp"

namespace fhash::dedup {

/// Two ranges with equal bytes, each within one file. Positions are as in File::position.
struct DuplicateRun {
    std::uint64_t target;  // the range whose storage is freed
    std::uint64_t source;
    std::uint64_t length;

    /// Zeros need no other copy: they are shared with a hole.
    static DuplicateRun of_zeros(std::uint64_t target, std::uint64_t length) {
        return {target, target, length};
    }
    bool is_zeros() const { return target == source; }
    bool operator<(const DuplicateRun& other) const { return target < other.target; }
};

/// Collects matching chunks in any order, and sorts and merges them into runs in bounded memory.
class DuplicateRuns {
public:
    DuplicateRuns(Scratch& scratch, std::uint64_t memory) : matches_(scratch, memory) {}

    void add(const DuplicateRun& match) { matches_.add(match); }

    /// Sorted by target, with adjacent matches merged.
    void drain_runs(const FileList& files, const std::function<void(const DuplicateRun&)>& take);

private:
    Sorter<DuplicateRun> matches_;
};

}  // namespace fhash::dedup
