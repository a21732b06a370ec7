#pragma once

#include "baseline/tree_check.hpp"
#include "verify/scrub.hpp"

namespace fhash {

struct BaselineCheck {
    NamedPaths& only;
    bool content_only = false;
    bool describes_new_files = false;
    std::optional<ScrubRequest> scrub;
};

struct BaselineOutcome {
    bool has_entries = false;
    bool has_parity = false;
    std::optional<ScrubCoverage> scrub;
};

/// Holds a baseline against its tree and its own folder, and remembers the damage: what verify
/// does, and diff for a manifest and a folder.
BaselineOutcome check_baseline(TreeCheck& check, const BaselineCheck& request, Tally& tally);

}  // namespace fhash
