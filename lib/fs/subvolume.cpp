#include "fs/subvolume.hpp"

#include <fcntl.h>
#include <linux/btrfs.h>
#include <linux/btrfs_tree.h>
#include <linux/magic.h>
#include <sys/ioctl.h>

#include <algorithm>

#include "base/path.hpp"

namespace fhash {
namespace {

using Subvolume = btrfs_ioctl_get_subvol_info_args;

std::optional<Subvolume> subvolume_of(const OpenFile& file) {
    Subvolume info{};
    if (file_system_type(file.fd.get()) != BTRFS_SUPER_MAGIC ||
        attempt([&] { return ioctl(file.fd.get(), BTRFS_IOC_GET_SUBVOL_INFO, &info); }))
        return std::nullopt;
    return info;
}

std::optional<Subvolume> subvolume_of(Resolver& resolver, std::string folder) {
    const auto opened = resolver.open({std::move(folder)}, O_DIRECTORY);
    return opened ? subvolume_of(*opened) : std::nullopt;
}

bool has_origin(const Subvolume& subvolume) {
    return std::ranges::count(subvolume.parent_uuid, 0) != BTRFS_UUID_SIZE;
}

bool is_origin_of(const Subvolume& origin, const Subvolume& snapshot) {
    return has_origin(snapshot) && std::ranges::equal(origin.uuid, snapshot.parent_uuid);
}

}  // namespace

bool is_btrfs_snapshot(Resolver& resolver, const std::string& folder) {
    const auto status = resolver.status({folder});
    if (!status || status->id.inode != BTRFS_FIRST_FREE_OBJECTID) return false;
    const auto own = subvolume_of(resolver, folder);
    if (!own || !has_origin(*own)) return false;
    if ((own->flags & BTRFS_ROOT_SUBVOL_RDONLY) != 0) return true;
    const auto outer = subvolume_of(resolver, std::string(parent_path(folder)));
    return outer && is_origin_of(*outer, *own);
}

bool is_in_snapshot_of(const OpenFile& file, const OpenFile& live) {
    const auto own = subvolume_of(file);
    const auto origin = subvolume_of(live);
    return own && origin && (origin->flags & BTRFS_ROOT_SUBVOL_RDONLY) == 0 &&
           is_origin_of(*origin, *own);
}

bool are_related_by_snapshot(const OpenFile& a, const OpenFile& b) {
    const auto ours = subvolume_of(a);
    const auto theirs = subvolume_of(b);
    if (!ours || !theirs || a.status.id.device == b.status.id.device) return false;
    return is_origin_of(*ours, *theirs) || is_origin_of(*theirs, *ours) ||
           (has_origin(*ours) && std::ranges::equal(ours->parent_uuid, theirs->parent_uuid));
}

}  // namespace fhash
