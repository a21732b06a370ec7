#pragma once

#include "entry/damage.hpp"
#include "parity/record.hpp"
#include "pipeline/executor.hpp"
#include "repair/candidate.hpp"

namespace fhash::repair {

/// All that is known of one content.
struct Sources {
    /// The file that is to be replaced; null if it is missing.
    SalvageReader* damaged = nullptr;
    std::vector<Location> copies;
    std::optional<parity::Record> parity;
};

/// Tries the parity with all versions, then each copy alone, then a vote. The damage is that of the
/// file, as far as it can be told, and is repairable only if `out` has proved to be the content.
Damage rebuild(Executor& executor, Sources& sources, const Checksums& recorded, Candidate& out);

}  // namespace fhash::repair
