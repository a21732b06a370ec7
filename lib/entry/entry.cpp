#include "entry/entry.hpp"

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>

namespace fhash {
namespace {

// In the order of FileType.
constexpr std::array<std::string_view, 7> type_names{"file",   "dir",  "symlink", "fifo",
                                                     "socket", "char", "block"};

}  // namespace

void Entry::set_status(const FileStatus& status) {
    type = status.type;
    uid = status.uid;
    gid = status.gid;
    links = status.links;
    ctime = status.ctime;
    if (type != FileType::symlink) mode = status.mode;
    if (type == FileType::file) size = status.size;
    if (type == FileType::file || mtime) mtime = status.mtime;
    if (nlink) nlink = status.links;
    if (type == FileType::char_device || type == FileType::block_device) {
        target = std::to_string(major(status.device_number)) + ":" +
                 std::to_string(minor(status.device_number));
    }
}

const std::string* Entry::xattr(std::string_view name) const {
    for (const auto& [its_name, value] : xattrs) {
        if (its_name == name) return &value;
    }
    return nullptr;
}

bool Entry::is_privileged() const {
    return is_file() &&
           ((mode.value_or(0) & (S_ISUID | S_ISGID)) != 0 || xattr(capability_xattr) != nullptr);
}

int compare_order(const Entry& a, const Entry& b) {
    const std::size_t common = std::min(a.path.size(), b.path.size());
    if (const int order = a.path.compare(0, common, b.path, 0, common)) return order;
    if (a.path.size() == b.path.size() && a.type == b.type) return 0;
    return a.order_key().compare(b.order_key());
}

std::string_view type_name(FileType type) { return type_names[static_cast<std::size_t>(type)]; }

std::optional<FileType> type_named(std::string_view name) {
    const auto* found = std::find(type_names.begin(), type_names.end(), name);
    if (found == type_names.end()) return std::nullopt;
    return static_cast<FileType>(found - type_names.begin());
}

std::string mode_text(std::uint16_t mode) {
    std::string digits;
    for (int shift = 9; shift >= 0; shift -= 3)
        digits += static_cast<char>('0' + (mode >> shift & 7));
    return digits;
}

}  // namespace fhash
