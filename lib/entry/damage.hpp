#pragma once

#include <vector>

#include "fs/extents.hpp"

namespace fhash {

/// Where a file is not what was recorded.
struct Damage {
    std::vector<Range> ranges;
    bool is_repairable = false;
};

}  // namespace fhash
