#pragma once

#include "compare/tally.hpp"
#include "pipeline/executor.hpp"
#include "sign/trust.hpp"

namespace fhash {

struct DiffRequest {
    /// Each a manifest, a list, a bag or a folder; "-" is standard input.
    std::string before;
    std::string after;
    /// For lists that do not say, and for two folders. May be null.
    const Algorithm* algorithm = nullptr;
    Trust trust;
    std::vector<std::string> only;
};

/// Gives the verdicts that verifying `before` would, if the tree were as `after` says. Only folders
/// are read. Returns "BEFORE to AFTER", for a summary.
std::string diff(Executor& executor, const DiffRequest& request, Tally& tally);

}  // namespace fhash
