#pragma once

#include "entry/scope.hpp"
#include "hash/checksums.hpp"
#include "pipeline/executor.hpp"
#include "walk/own_files.hpp"

namespace fhash {

/// One digest of all that is at `operand`, as fhash-sum(1) defines it. Empty if anything could not
/// be read, which has then been reported.
Digest tree_digest(Executor& executor, const std::string& operand, const Algorithm& algorithm,
                   const WalkOptions& walk, const OwnFiles& own_files);

}  // namespace fhash
