// Digests that a manifest has recorded. They propose duplicates, and permit no change.
#pragma once

#include "dedup/inventory.hpp"
#include "manifest/manifest_reader.hpp"

namespace fhash::dedup {

struct OpenManifest {
    OpenManifest(const std::string& path, Executor& executor);

    Input input;
    ManifestReader reader;
    /// Its real path, if it is there.
    std::string root;
};

/// Gives each file that has a SHA-256 digest and is not excluded. Its id stands for its path.
void for_each_recorded_file(Executor& executor, const FileSet& selection,
                            const std::function<void(File&)>& take);

/// Gives each file the digest that is recorded for its real path, size and mtime.
void adopt_recorded_digests(Executor& executor, const FileSet& selection, FileList& files,
                            std::uint64_t memory);

}  // namespace fhash::dedup
