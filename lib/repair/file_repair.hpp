#pragma once

#include "repair/rebuild.hpp"
#include "repair/repair.hpp"

namespace fhash {

/// One file to mend or bring back.
struct FileRepair {
    /// What it is to hold. If it does not know its size, those of the versions are tried.
    const Entry& recorded;
    /// Its names in the tree, which are hard links. A missing file has one.
    std::vector<Location> names;
    /// As it was judged; null if it is missing.
    const Entry* found = nullptr;
    /// Which of its metadata is to become as recorded. The rest stays.
    Changes undone;
    std::vector<Location> copies;
    std::optional<parity::Record> parity;
    std::string keep_as;
    /// Optional: may throw, to keep the file at that path from being swapped in.
    std::function<void(const std::string& path)> approve;
    /// Optional: is told where the replaced version now lies.
    std::function<void(const std::string& path)> on_kept;
};

/// The damage is repairable if the file has been repaired or, in a dry run, would be. Throws a
/// Failure if it cannot be written.
Damage repair_file(Executor& executor, FileRepair job, bool dry_run);

}  // namespace fhash
