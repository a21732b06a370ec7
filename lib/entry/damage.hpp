#pragma once

#include <vector>

#include "fs/extents.hpp"

namespace fhash {

/// Where a file is not what was recorded.
struct Damage {
    std::vector<Range> ranges;
    bool is_repairable = false;
    /// By its checkpoints, which cannot say whether it is repairable.
    bool is_only_located = false;
};

}  // namespace fhash
