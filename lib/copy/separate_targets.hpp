#pragma once

#include "fs/separate_copies.hpp"

namespace fhash::copy {

/// Makes the folder, unless it is there. Throws, having made nothing, unless it is separate from
/// each of `others`, and neither lies in the other.
void make_separate_folder(const std::string& folder, const std::vector<std::string>& others,
                          unsigned mode, SeparateCopies& copies);

}  // namespace fhash::copy
