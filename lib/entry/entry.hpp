#pragma once

#include <optional>
#include <string>

#include "fs/resolver.hpp"
#include "fs/xattrs.hpp"
#include "hash/checksums.hpp"

namespace fhash {

/// How the content of an entry can be had.
enum class Access : std::uint8_t {
    /// It is a record, and says all that there is to know.
    none,
    /// A walk saw it there.
    walked,
    /// A list names it. It is examined first, so that a FIFO or device is never opened.
    listed,
    /// A pipe or device that the user named: read in its turn, however long that takes.
    stream,
    standard_input,
    /// It is not there, or no longer.
    gone,
};

/// What a manifest or list says of one path, or what was found there. A list knows only a little,
/// and a file in a tree has only its path until it is examined or read.
struct Entry {
    std::string path;
    FileType type = FileType::file;
    /// update found the content damaged, and kept the recorded digest.
    bool corrupt = false;
    /// A folder on which something is mounted.
    bool is_mount = false;
    /// dpkg's database listed it when it was recorded.
    bool is_packaged = false;
    std::optional<std::uint16_t> mode;
    std::optional<std::uint32_t> uid;
    std::optional<std::uint32_t> gid;
    std::optional<std::uint64_t> size;
    std::optional<Timestamp> mtime;
    // These two are learnt only where a rule has given them some value beforehand.
    std::optional<std::uint32_t> flags;  // of chattr
    std::optional<std::uint32_t> nlink;
    Checksums checksums;
    std::string target;  // of a link; of a device, "major:minor"
    std::string error;   // why it could not be read
    Xattrs xattrs;
    /// The JSON members of its record that this release does not know.
    std::string unknown;
    /// The bits in which its record's check value is not what it should be.
    std::uint64_t check_error = 0;

    // Known of what was found, and never recorded.
    Access access = Access::none;
    /// It is a log, and may be appended to while it is read.
    bool grows = false;
    std::uint32_t links = 0;
    Timestamp ctime;
    Location location;

    /// Sets `nlink`, and the mtime of what is no file, only if they have some value already.
    void set_status(const FileStatus& status);
    bool is_file() const { return type == FileType::file; }
    bool is_folder() const { return type == FileType::dir; }
    /// A file on disk whose content is yet to be read.
    bool is_unread() const {
        return access != Access::none && is_file() && error.empty() && checksums.empty();
    }
    /// Null if it has none of that name.
    const std::string* xattr(std::string_view name) const;
    /// To run it gives rights: it is setuid or setgid, or has capabilities.
    bool is_privileged() const;
    /// The path as it sorts: a folder's ends with a slash.
    std::string order_key() const { return is_folder() ? path + '/' : path; }
    bool same_size_and_mtime(const Entry& other) const {
        return size && mtime && size == other.size && mtime == other.mtime;
    }
};

/// Compares order keys without making them.
int compare_order(const Entry& a, const Entry& b);

/// As a manifest spells it.
std::string_view type_name(FileType type);
std::optional<FileType> type_named(std::string_view name);
/// Four octal digits.
std::string mode_text(std::uint16_t mode);

}  // namespace fhash
