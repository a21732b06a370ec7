// Whether two names lead to one thing.
#pragma once

#include "fs/resolver.hpp"

namespace fhash {

/// Whether device and inode number tell this file from all others. They do not behind NFS, FUSE or
/// an overlay, where one device may stand for many btrfs subvolumes or pooled disks.
bool has_unique_id(const OpenFile& file);
/// The same for a path that may be followed.
bool has_unique_id(const std::string& path);

/// For two paths that have one device and inode number.
bool is_same_place(const std::string& a, const std::string& b);

/// Whether something is mounted on this open folder, if the kernel tells.
std::optional<bool> is_mount_point(int folder);

}  // namespace fhash
