#pragma once

#include "base/notice.hpp"
#include "compare/tally.hpp"
#include "text/input.hpp"

namespace fhash {

/// Gives the verdicts that verifying `before` would, if the tree were as `after` says. Each is a
/// manifest or a list. `algorithm` is for lists that do not say, and may be null.
void diff(Input& before, Input& after, const Algorithm* algorithm, Tally& tally,
          const Notify& notify);

}  // namespace fhash
