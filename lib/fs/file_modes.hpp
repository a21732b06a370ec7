// FAT, exFAT and most SMB shares store no modes or owners, and show those of their mount options.
#pragma once

#include "fs/storage.hpp"

namespace fhash {

/// By its type and options alone. Touches no file.
bool makes_up_modes(const MountInfo& mount);

/// Whether that is so for all that lies below this real path. False where it cannot be told.
bool tree_has_made_up_modes(const std::string& root);

}  // namespace fhash
