#pragma once

#include "baseline/tree_check.hpp"

namespace fhash {

/// Tells a disk that is not mounted from files that were deleted. It looks at the root, at each
/// folder that was an operand, and at each that was a mount point and is none now.
struct MountGuard {
    /// Optional: whether to look at this folder.
    std::function<bool(const std::string& folder, bool is_operand)> concerns;
    /// Optional: whether a recorded file is known to be elsewhere.
    std::function<bool(const std::string& path)> has_moved;

    /// A message if such a folder has lost all its files but a stray one or two; else "". It asks
    /// the disk as it is now, which may have gone away during a walk.
    std::string find_unmounted_folder(const TreeCheck& check) const;
};

}  // namespace fhash
