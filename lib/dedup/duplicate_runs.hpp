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

/// The index of the file that holds the byte at this position of the scan.
std::size_t file_at(std::span<const File> files, std::uint64_t position);

/// Takes the matches of chunks in any order, and gives them back as runs.
class DuplicateRuns {
public:
    DuplicateRuns(Scratch& scratch, std::uint64_t memory)
        : scratch_(scratch), sortable_(std::max<std::uint64_t>(memory / sizeof(DuplicateRun), 1)) {}

    void add(const DuplicateRun& match) { spool_.add(match); }

    /// In the order of the targets, with neighbours joined.
    void drain_runs(std::span<const File> files,
                    const std::function<void(const DuplicateRun&)>& take);

private:
    void drain_sorted(Spool<DuplicateRun>& spool, Range targets,
                      const std::function<void(const DuplicateRun&)>& take);

    Scratch& scratch_;
    std::uint64_t sortable_;
    Spool<DuplicateRun> spool_{scratch_};
};

}  // namespace fhash::dedup
