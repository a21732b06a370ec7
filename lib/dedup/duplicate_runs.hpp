#pragma once

#include <functional>

#include "dedup/inventory.hpp"
#include "dedup/spool.hpp"

namespace fhash::dedup {

/// Equal bytes at two positions of the scan, each stretch within one file.
struct DuplicateRun {
    std::uint64_t target;  // gives up its storage
    std::uint64_t source;
    std::uint64_t length;
};

/// Takes the matches of chunks in any order, and gives them back as runs.
class DuplicateRuns {
public:
    DuplicateRuns(Scratch& scratch, std::uint64_t memory)
        : scratch_(scratch), sortable_(std::max<std::uint64_t>(memory / sizeof(DuplicateRun), 1)) {}

    void add(const DuplicateRun& match) { spool_.add(match); }

    /// In the order of the targets, with neighbours joined.
    void drain_runs(const Inventory& inventory,
                    const std::function<void(const DuplicateRun&)>& take);

private:
    void drain_sorted(Spool<DuplicateRun>& spool, Range targets,
                      const std::function<void(const DuplicateRun&)>& take);

    Scratch& scratch_;
    std::uint64_t sortable_;
    Spool<DuplicateRun> spool_{scratch_};
};

}  // namespace fhash::dedup
