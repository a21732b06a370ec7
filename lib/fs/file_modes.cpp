#include "fs/file_modes.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <array>

#include "base/path.hpp"
#include "base/units.hpp"
#include "fs/identity.hpp"

namespace fhash {
namespace {

/// A FUSE driver does not name its format. udev knows it, and root may read the boot sector.
bool is_exfat_device(std::uint64_t device) {
    const std::string number = fmt::format("{}:{}", major(device), minor(device));
    if (const auto facts = read_file("/run/udev/data/b" + number, 64 * kib))
        return facts->find("\nE:ID_FS_TYPE=exfat\n") != std::string::npos;
    const auto place = real_path("/sys/dev/block/" + number);
    const auto disk = place ? Fd::open(join_path("/dev", base_name(*place)), O_RDONLY | O_NONBLOCK)
                            : place.error();
    std::array<std::uint8_t, 8> name{};
    return disk && read_full_at(disk->get(), name, 3) && text_of(name) == "EXFAT   ";
}

}  // namespace

bool makes_up_modes(const MountInfo& mount) {
    const auto has = [options = ',' + mount.options + ','](const std::string& option) {
        return options.find(',' + option + ',') != std::string::npos;
    };
    if (mount.type == "cifs" || mount.type == "smb3")
        return has("nounix") && !has("cifsacl") && !has("modefromsid") && !has("idsfromsid");
    return mount.type == "exfat" || mount.type == "vfat" || mount.type == "msdos";
}

bool tree_has_made_up_modes(const std::string& root) {
    const auto status = status_of(root);
    if (!status) return false;
    const Storage storage = find_storage(root, status->id.device);
    if (storage.mounts.empty()) return false;
    const MountInfo& own = storage.mounts.front();
    if (!(own.type == "fuseblk" ? is_exfat_device(own.device) : makes_up_modes(own))) return false;

    const auto table = read_file("/proc/self/mountinfo", 64 * mib);
    return table && std::ranges::none_of(parse_mountinfo(*table), [&](const MountInfo& mount) {
               return mount.mount_point != root && is_within(mount.mount_point, root);
           });
}

}  // namespace fhash
