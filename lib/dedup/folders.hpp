#pragma once

#include "dedup/folder_tree.hpp"
#include "dedup/groups.hpp"
#include "dedup/inventory.hpp"

namespace fhash::dedup {

struct FolderReport {
    std::vector<FolderMatch> matches;
    /// For each file of the inventory, whether it lies in a folder that they call a copy.
    std::vector<bool> is_in_copy;
};

/// The inventory knows only files with content. So this goes over the operands or manifests again,
/// to account for every name in each folder.
FolderReport find_equal_folders(Inventory& inventory, const FileSet& selection,
                                const Groups& groups);

}  // namespace fhash::dedup
