#pragma once

#include <deque>

#include "compare/verdict.hpp"

namespace fhash {

/// The entries that only one side has. They wait until both sides are known in full, because a
/// missing and an added one may be one file that moved, or one path that changed its type.
struct Unmatched {
    std::deque<Entry> missing;
    std::deque<Entry> added;  // a file here needs a digest to be recognised

    struct Match {
        const Entry* before;  // null: added
        const Entry* after;   // null: missing
        bool implied = false;

        Verdict verdict() const;
    };

    /// Every stray exactly once, in the order of the paths.
    std::vector<Match> match() const;
    /// The files that no content accounts for, but whose size and mtime show where they went: they
    /// have moved and rotted, or moved and cannot be read.
    std::vector<Match> match_damaged_moves() const;
};

}  // namespace fhash
