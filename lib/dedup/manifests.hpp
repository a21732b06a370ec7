// Digests that a manifest has recorded. They propose duplicates, and permit no change.
#pragma once

#include "baseline/baseline.hpp"
#include "dedup/inventory.hpp"

namespace fhash::dedup {

/// Gives each file that has a SHA-256 digest and is not excluded. Its id stands for its path.
void for_each_recorded_file(Executor& executor, const FileSet& selection,
                            const std::function<void(File&)>& take);

/// Gives each file the digest that is recorded for its real path, if it is unchanged since.
void adopt_recorded_digests(Executor& executor, const FileSet& selection, FileList& files,
                            std::uint64_t memory);

}  // namespace fhash::dedup
