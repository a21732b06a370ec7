#pragma once

#include "entry/entry.hpp"
#include "entry/scope.hpp"
#include "pipeline/executor.hpp"

namespace fhash {

struct MissingRequest {
    /// Each a folder, a manifest, a list or a bag; "-" is standard input.
    std::vector<std::string> sources;
    std::vector<std::string> references;
    /// More references: manifests and lists that are to be taken at their word.
    std::vector<std::string> offline;
    bool assume_separate = false;
    /// For lists that do not say, and for folders. May be null.
    const Algorithm* algorithm = nullptr;
    /// What to take from the names of lists.
    std::string strip;
    /// For sources that are folders.
    WalkOptions walk;
    /// Gets each file that no reference holds, with the path by which the user would reach it.
    std::function<void(const Entry&)> on_missing;
};

struct MissingTotals {
    std::uint64_t held = 0;
    std::uint64_t missing = 0;
    std::uint64_t missing_bytes = 0;
    std::uint64_t empty = 0;
    /// Links and special files, which have no content to look for.
    std::uint64_t others = 0;
    /// On either side.
    std::uint64_t unreadable = 0;
    /// The manifests and lists that were believed: sources, and offline references.
    std::vector<std::string> unread;
};

/// Finds the files of the sources whose content no reference holds under any name. Whatever makes
/// the answer unsafe is reported as an error.
MissingTotals find_missing(Executor& executor, const MissingRequest& request);

}  // namespace fhash
