// Where a mounted file system keeps its data, by /proc/self/mountinfo.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace fhash {

/// One line of mountinfo.
struct MountInfo {
    std::uint64_t device = 0;
    /// The folder of the file system that is shown at `mount_point`.
    std::string root;
    std::string mount_point;
    std::string type;
    std::string options;  // the file system's own
};

/// Lines that are not understood are left out.
std::vector<MountInfo> parse_mountinfo(std::string_view text);

struct Storage {
    enum class Kind : std::uint8_t {
        /// Holds its own data: on a block device, or in memory.
        disk,
        /// An NFS or SMB share of another machine.
        server,
        /// Shows other folders, each file once: overlayfs and eCryptfs.
        stacked,
        /// May show any file under any name: FUSE, a share of this machine, and whatever is
        /// unknown.
        view,
    };

    Kind kind = Kind::view;
    /// As mountinfo has it. The files of an overlay may give others.
    std::uint64_t device = 0;
    /// Whether a file has the same inode number under every name. FAT's are made up at each lookup.
    bool has_stable_inodes = false;
    /// tmpfs or ramfs, which a restart empties.
    bool is_in_memory = false;
    std::string type;
    /// A server's address, or the image file behind a loop device.
    std::string origin;
    /// Everywhere that it is mounted.
    std::vector<MountInfo> mounts;

    /// The path from the top of the file system, whichever mount `real_path` leads through. Empty
    /// if it leads through none.
    std::string inner_path(std::string_view real_path) const;
};

/// Touches no file.
Storage classify_mount(const MountInfo& mount,
                       const std::function<bool(const std::string&)>& is_own_address);

/// Whether this numeric address is one of this machine's, or may be.
bool is_own_address(const std::string& address);

/// Of the file at `path`, whose status gave `device`.
Storage find_storage(const std::string& path, std::uint64_t device);

}  // namespace fhash
