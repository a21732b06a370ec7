#pragma once

#include "pipeline/executor.hpp"
#include "repair/candidate.hpp"

namespace fhash::repair {

/// Puts the recorded content together without block checks: by majority, and else by trying the
/// combinations of the few places in which the versions differ. True once `out` has proved to be
/// it.
bool assemble_by_vote(Executor& executor, const Versions& versions, const Checksums& recorded,
                      Candidate& out);

/// The sectors in which `file` is not what `good` is.
std::vector<Range> differing_sectors(SalvageReader& file, const Candidate& good);

}  // namespace fhash::repair
