#pragma once

#include "base/units.hpp"
#include "baseline/tree_check.hpp"

namespace fhash {

struct ScrubRequest {
    /// "" for the one in the manifest's folder.
    std::string state;
    std::optional<Seconds> time_limit;
};

struct ScrubCoverage {
    /// Of the manifest's files, how many this pass has been through, over all of its runs.
    std::uint64_t files = 0;
    std::uint64_t files_in_all = 0;
    std::uint64_t bytes = 0;
    std::uint64_t bytes_in_all = 0;
    std::uint64_t entries_in_manifest = 0;  // of any shard
    /// This run has ended a pass. If that took no reading, the counts are those of the next one.
    bool pass_ended = false;
    /// This run has checked a part of a big file, which has no verdict yet.
    bool ends_inside_a_file = false;
    std::optional<Timestamp> last_full_pass;
};

/// Verifies a manifest, but goes on from where the state file says that the last run stopped, and
/// stops at the end of the pass, after `time_limit`, or when an interrupt is pending. It always
/// finishes one file or one piece, so that a file which outlasts the limit cannot stall it for
/// good. Damage from earlier runs is reported again for as long as it is there.
ScrubCoverage scrub(TreeCheck check, Comparison::Options options, const ScrubRequest& request,
                    Tally& tally);

}  // namespace fhash
