#pragma once

#include <optional>
#include <string>

#include "fs/status.hpp"
#include "fs/xattrs.hpp"
#include "hash/algorithm.hpp"

namespace fhash {

/// What a manifest or list says of one path, or what was found there. A list knows only a little.
struct Entry {
    std::string path;
    FileType type = FileType::file;
    /// update found other content under the same size and mtime, and kept the recorded digest.
    bool corrupt = false;
    std::optional<std::uint16_t> mode;
    std::optional<std::uint32_t> uid;
    std::optional<std::uint32_t> gid;
    std::optional<std::uint64_t> size;
    std::optional<Timestamp> mtime;
    const Algorithm* algorithm = nullptr;  // set with the digest
    Digest digest;
    std::string target;  // of a link; of a device, "major:minor"
    std::string error;   // why it could not be read
    Xattrs xattrs;

    void set_status(const FileStatus& status);
    bool is_file() const { return type == FileType::file; }
    /// The path as it sorts: a folder's ends with a slash.
    std::string order_key() const { return type == FileType::dir ? path + '/' : path; }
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
