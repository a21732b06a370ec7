#pragma once

#include "entry/entry.hpp"
#include "entry/scope.hpp"
#include "pipeline/executor.hpp"
#include "walk/own_files.hpp"

namespace fhash {

/// One digest of all that is at `operand`, as fhash-sum(1) defines it. Empty if anything could not
/// be read, which has then been reported.
Digest tree_digest(Executor& executor, const std::string& operand, const Algorithm& algorithm,
                   const WalkOptions& walk, const OwnFiles& own_files);

/// The same for a regular file that has been read, by the algorithm of its first checksum.
Digest tree_digest_of_file(ReadContext& context, const Entry& file);

}  // namespace fhash
