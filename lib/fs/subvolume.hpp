#pragma once

#include "fs/resolver.hpp"

namespace fhash {

/// Whether the folder is the top of a btrfs snapshot that is read-only, or lies inside the
/// subvolume that it was taken of. Other writable ones are live data, as after a rollback.
bool is_btrfs_snapshot(Resolver& resolver, const std::string& folder);

}  // namespace fhash
