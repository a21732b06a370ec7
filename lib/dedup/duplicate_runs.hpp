#pragma once

#include <functional>

#include "dedup/inventory.hpp"
#include "dedup/spool.hpp"

namespace fhash::dedup {

/// Two ranges with equal bytes, each within one file. Positions are as in File::position.
struct DuplicateRun {
    std::uint64_t target;  // the range whose storage is freed
    std::uint64_t source;
    std::uint64_t length;
};

/// Collects matching chunks in any order, and sorts and merges them into runs in bounded memory.
class DuplicateRuns {
public:
    DuplicateRuns(Scratch& scratch, std::uint64_t memory)
        : scratch_(scratch),
          max_in_memory_(std::max<std::uint64_t>(memory / sizeof(DuplicateRun), 1)) {}

    void add(const DuplicateRun& match) { spool_.add(match); }

    /// Sorted by target, with adjacent matches merged.
    void drain_runs(std::span<const File> files,
                    const std::function<void(const DuplicateRun&)>& take);

private:
    void drain_sorted(Spool<DuplicateRun>& spool, Range targets,
                      const std::function<void(const DuplicateRun&)>& take);

    Scratch& scratch_;
    std::uint64_t max_in_memory_;
    Spool<DuplicateRun> spool_{scratch_};
};

}  // namespace fhash::dedup
