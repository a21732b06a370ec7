#pragma once

#include "entry/damage.hpp"
#include "parity/record.hpp"
#include "repair/candidate.hpp"

namespace fhash::repair {

/// Takes each block from the first version in which it fits its check, and computes the rest. The
/// damage is that of the first version. Without `out`, it only tells whether this would work.
Damage assemble_by_parity(parity::Record& record, const Versions& versions, Candidate* out);

}  // namespace fhash::repair
