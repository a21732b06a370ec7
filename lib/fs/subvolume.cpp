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

std::optional<btrfs_ioctl_get_subvol_info_args> subvolume_of(Resolver& resolver,
                                                             std::string folder) {
    const auto opened = resolver.open({std::move(folder)}, O_DIRECTORY);
    btrfs_ioctl_get_subvol_info_args info{};
    if (!opened || file_system_type(opened->fd.get()) != BTRFS_SUPER_MAGIC ||
        attempt([&] { return ioctl(opened->fd.get(), BTRFS_IOC_GET_SUBVOL_INFO, &info); }))
        return std::nullopt;
    return info;
}

}  // namespace

bool is_btrfs_snapshot(Resolver& resolver, const std::string& folder) {
    const auto status = resolver.status({folder});
    if (!status || status->id.inode != BTRFS_FIRST_FREE_OBJECTID) return false;
    const auto own = subvolume_of(resolver, folder);
    if (!own || std::ranges::count(own->parent_uuid, 0) == BTRFS_UUID_SIZE) return false;
    if ((own->flags & BTRFS_ROOT_SUBVOL_RDONLY) != 0) return true;
    const auto outer = subvolume_of(resolver, std::string(parent_path(folder)));
    return outer && std::ranges::equal(outer->uuid, own->parent_uuid);
}

}  // namespace fhash
