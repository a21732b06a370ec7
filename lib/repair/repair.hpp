#pragma once

#include "compare/tally.hpp"
#include "pipeline/executor.hpp"
#include "sign/trust.hpp"

namespace fhash {

struct TreeCheck;

struct RepairRequest {
    std::string manifest;
    std::string root;  // instead of the recorded one
    /// Folders or manifests.
    std::vector<std::string> from;
    /// If not "", only the damage that this scrub knows is looked at.
    std::string state;
    std::vector<std::string> only;
    /// Beside what is corrupt or has bad sectors: missing, modified.
    StatusSet restores;
    /// The one to mend towards, if not the latest.
    std::optional<std::uint64_t> generation;
    std::string damaged_to;
    Trust trust;
    bool dry_run = false;
    /// Optional. Called before the tree is searched for damage.
    std::function<void(const TreeCheck&)> on_start;
};

struct RepairResult {
    std::string root;
    std::optional<std::uint64_t> generation;
    std::uint64_t damage_left = 0;
    /// Edits, new files and the like, which are no damage.
    std::uint64_t skipped = 0;
    /// Files that now have an earlier content than the manifest records.
    std::uint64_t rolled_back = 0;
};

/// The verdicts say what was repaired, and what damage is left. `result` is filled in as far as the
/// repair gets.
void repair_tree(Executor& executor, RepairRequest request, Tally& tally, RepairResult& result);

}  // namespace fhash
