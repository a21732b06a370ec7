#include "fs/identity.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

namespace fhash {
namespace {

bool has_unique_ids(const struct statfs& system) {
    constexpr std::uint32_t zfs = 0x2fc12fc1;
    constexpr std::uint32_t lustre = 0x0bd00bd0;
    switch (static_cast<std::uint32_t>(system.f_type)) {
        case EXT4_SUPER_MAGIC:
        case XFS_SUPER_MAGIC:
        case BTRFS_SUPER_MAGIC:  // each subvolume has a device number of its own
        case F2FS_SUPER_MAGIC:
        case TMPFS_MAGIC:
        case RAMFS_MAGIC:
        case SQUASHFS_MAGIC:
        case EROFS_SUPER_MAGIC_V1:
        case zfs:
        case lustre: return true;
        default: return false;
    }
}

}  // namespace

bool has_unique_id(const OpenFile& file) {
    thread_local std::optional<std::uint64_t> known_device;
    thread_local bool answer = false;
    if (known_device != file.status.id.device) {
        struct statfs system {};
        answer =
            retry([&] { return fstatfs(file.fd.get(), &system); }) == 0 && has_unique_ids(system);
        known_device = file.status.id.device;
    }
    return answer;
}

bool has_unique_id(const std::string& path) {
    struct statfs system {};
    return retry([&] { return statfs(path.c_str(), &system); }) == 0 && has_unique_ids(system);
}

bool is_same_place(const std::string& a, const std::string& b) {
    if (a == b || has_unique_id(a)) return true;
    const auto real_a = real_path(a);
    const auto real_b = real_path(b);
    return real_a && real_b && *real_a == *real_b;
}

std::optional<bool> is_mount_point(int folder) {
    struct statx status {};
    if (statx(folder, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, 0, &status) != 0 ||
        (status.stx_attributes_mask & STATX_ATTR_MOUNT_ROOT) == 0)
        return std::nullopt;
    return (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

}  // namespace fhash
