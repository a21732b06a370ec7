#pragma once

#include "fs/resolver.hpp"

namespace fhash {

/// Whether the folder is the top of a btrfs snapshot that is read-only, or lies inside the
/// subvolume that it was taken of. Other writable ones are live data, as after a rollback.
bool is_btrfs_snapshot(Resolver& resolver, const std::string& folder);

/// Whether one lies in a btrfs snapshot of the other's subvolume, or both in snapshots of a third.
/// Nothing tells which of two writable ones is live.
bool are_related_by_snapshot(const OpenFile& a, const OpenFile& b);

/// Whether `file` lies in a btrfs snapshot of the subvolume of `live`. Not if that is read-only,
/// since a rollback makes the live data a snapshot of such a one.
bool is_in_snapshot_of(const OpenFile& file, const OpenFile& live);

}  // namespace fhash
