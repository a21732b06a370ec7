#include "fs/storage.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <ifaddrs.h>
#include <linux/magic.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "base/path.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "fs/identity.hpp"

namespace fhash {
namespace {

/// The kernel writes blanks and backslashes as three octal digits.
std::string take_mountinfo_field(std::string_view& line) {
    std::string_view field = take_until(line, " ");
    std::string text(take_until(field, "\\"));
    while (field.size() >= 3) {
        text += static_cast<char>(parse_number<unsigned>(field.substr(0, 3), 8).value_or('?'));
        field.remove_prefix(3);
        text += take_until(field, "\\");
    }
    return text;
}

std::optional<std::string> mount_option(std::string_view options, std::string_view name) {
    while (!options.empty()) {
        std::string_view option = take_until(options, ",");
        if (take_until(option, "=") == name) return std::string(option);
    }
    return std::nullopt;
}

/// Of mounts on one folder, the last hides the others.
const MountInfo* innermost_mount(const std::vector<MountInfo>& mounts, std::string_view path) {
    const MountInfo* found = nullptr;
    for (const MountInfo& mount : mounts) {
        if (is_within(path, mount.mount_point) &&
            (found == nullptr || mount.mount_point.size() >= found->mount_point.size()))
            found = &mount;
    }
    return found;
}

std::string loop_image(std::uint64_t device) {
    const auto path = read_file(
        fmt::format("/sys/dev/block/{}:{}/loop/backing_file", major(device), minor(device)),
        8 * kib);
    return path ? *path : "";
}

bool lies_in_memory(const std::string& path) {
    struct statfs system {};
    if (retry([&] { return statfs(path.c_str(), &system); }) != 0) return false;
    const auto type = static_cast<std::uint32_t>(system.f_type);
    return type == TMPFS_MAGIC || type == RAMFS_MAGIC;
}

Storage mounted_storage(const std::string& path, std::uint64_t device) {
    const auto text = read_file("/proc/self/mountinfo", 64 * mib);
    std::vector<MountInfo> mounts = parse_mountinfo(text ? *text : std::string_view());
    if (std::ranges::find(mounts, device, &MountInfo::device) == mounts.end()) {
        // An overlay of several file systems gives the files of each layer a device of their own.
        const auto real = real_path(path);
        const MountInfo* const mount = real ? innermost_mount(mounts, *real) : nullptr;
        if (mount == nullptr || mount->type != "overlay")
            return {.device = device, .type = "unknown"};
        device = mount->device;
    }
    std::erase_if(mounts, [&](const MountInfo& mount) { return mount.device != device; });
    Storage storage = classify_mount(mounts.front(), is_own_address);
    storage.mounts = std::move(mounts);
    return storage;
}

}  // namespace

std::vector<MountInfo> parse_mountinfo(std::string_view text) {
    std::vector<MountInfo> mounts;
    while (!text.empty()) {
        std::string_view line = take_until(text, "\n");
        take_until(line, " ");  // its id
        take_until(line, " ");  // its parent's
        const auto high = parse_number<unsigned>(take_until(line, ":"));
        const auto low = parse_number<unsigned>(take_until(line, " "));
        MountInfo mount{.root = take_mountinfo_field(line),
                        .mount_point = take_mountinfo_field(line)};
        const std::size_t separator = line.find(" - ");
        if (!high || !low || separator == std::string_view::npos) continue;
        line.remove_prefix(separator + 3);
        mount.device = makedev(*high, *low);
        mount.type = take_mountinfo_field(line);
        take_until(line, " ");  // the source, which FUSE programs make up
        mount.options = line;
        mounts.push_back(std::move(mount));
    }
    return mounts;
}

std::string Storage::inner_path(std::string_view real_path) const {
    const MountInfo* const mount = innermost_mount(mounts, real_path);
    if (mount == nullptr) return "";
    return normal_path(mount->root + '/' +
                       std::string(real_path.substr(mount->mount_point.size())));
}

Storage classify_mount(const MountInfo& mount,
                       const std::function<bool(const std::string&)>& is_own_address) {
    Storage storage{.device = mount.device, .type = mount.type};
    const bool is_nfs = mount.type == "nfs" || mount.type == "nfs4";
    if (is_nfs || mount.type == "cifs" || mount.type == "smb3") {
        storage.type = is_nfs ? "NFS" : "SMB";
        storage.origin = mount_option(mount.options, "addr").value_or("");
        storage.has_stable_inodes = is_nfs || mount_option(mount.options, "serverino");
        if (!is_own_address(storage.origin)) storage.kind = Storage::Kind::server;
    } else if (mount.type == "overlay" || mount.type == "ecryptfs") {
        storage.kind = Storage::Kind::stacked;
        storage.has_stable_inodes = true;
    } else if (major(mount.device) != 0) {
        // Only a file system on a block device has its number. That includes fuseblk.
        storage.kind = Storage::Kind::disk;
    }
    return storage;
}

bool is_own_address(const std::string& address) {
    const std::string bare = address.substr(0, address.find('%'));  // without an IPv6 scope
    in_addr v4{};
    in6_addr v6{};
    const bool is_v4 = inet_pton(AF_INET, bare.c_str(), &v4) == 1;
    if (!is_v4 && inet_pton(AF_INET6, bare.c_str(), &v6) != 1) return true;
    if (is_v4 ? bare.starts_with("127.") || v4.s_addr == INADDR_ANY
              : IN6_IS_ADDR_LOOPBACK(&v6) || IN6_IS_ADDR_V4MAPPED(&v6))
        return true;

    ifaddrs* first = nullptr;
    if (getifaddrs(&first) != 0) return true;
    const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(first, freeifaddrs);
    for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
        const sockaddr* const own = entry->ifa_addr;
        if (own == nullptr || own->sa_family != (is_v4 ? AF_INET : AF_INET6)) continue;
        if (is_v4 ? reinterpret_cast<const sockaddr_in*>(own)->sin_addr.s_addr == v4.s_addr
                  : std::memcmp(&reinterpret_cast<const sockaddr_in6*>(own)->sin6_addr, &v6,
                                sizeof v6) == 0)
            return true;
    }
    return false;
}

Storage find_storage(const std::string& path, std::uint64_t device) {
    // The usual file systems need no /proc, and a btrfs subvolume has no line there.
    Storage storage =
        has_unique_id(path)
            ? Storage{.kind = Storage::Kind::disk, .device = device, .has_stable_inodes = true}
            : mounted_storage(path, device);
    storage.is_in_memory = lies_in_memory(path);
    if (storage.kind == Storage::Kind::disk) storage.origin = loop_image(device);
    return storage;
}

}  // namespace fhash
