#pragma once

#include "entry/damage.hpp"
#include "parity/record.hpp"

namespace fhash::parity {

/// The files that may hold parts of one content. Each is damaged, or not, in its own way.
using Versions = std::vector<SalvageReader*>;

/// Where a content is put together.
struct Assembly {
    Segment::Read read;
    Segment::Write write;
};

/// Takes each block from the first version in which it fits its check, and computes the rest. The
/// damage is that of the first version. Without `out`, it only tells whether this would work.
Damage assemble(Record& record, const Versions& versions, const Assembly* out);

}  // namespace fhash::parity
