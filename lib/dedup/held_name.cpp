#include "dedup/held_name.hpp"

#include <fcntl.h>
#include <linux/magic.h>

#include "pipeline/file_reader.hpp"

namespace fhash::dedup {

bool is_followed_link(const Location& location) {
    if (!location.follows_last()) return false;
    const auto own = status_at(AT_FDCWD, location.path.c_str(), false);
    return own && own->type == FileType::symlink;
}

std::optional<Error> HeldName::open() {
    // Change the file that a followed symbolic link points to, never the link itself.
    if (is_followed_link(location_)) {
        auto real = real_path(location_.path);
        if (!real) return real.error();
        location_ = {std::move(*real)};
    }
    // Later calls use the parent's descriptor, so renaming an ancestor cannot redirect them.
    location_.followed = std::min(location_.followed, location_.path.rfind('/') + 1);
    const auto found = resolver_.locate(location_);
    if (!found) return found.error();
    at = *found;
    auto file = resolver_.open(location_);
    if (!file) return file.error();
    opened = std::move(*file);
    return std::nullopt;
}

std::optional<Error> HeldName::take_read_lease() {
    if (lease_.take(opened.fd.get())) return std::nullopt;
    return Error{0, file_.path() + " is open for writing"};
}

bool HeldName::sees_writers() const {
    constexpr std::uint32_t fuse = 0x65735546;
    const std::uint32_t type = file_system_type(opened.fd.get());
    return lease_.is_real() && type != 0 && type != OVERLAYFS_SUPER_MAGIC && type != fuse;
}

std::optional<Error> HeldName::check_same_version() const {
    const auto now = status_at(at.folder, at.name, false);
    if (!now) return now.error();
    if (!now->same_version(opened.status)) return changed_since_read(file_);
    return std::nullopt;
}

std::optional<Error> HeldName::check_is_at(int folder, const std::string& name) const {
    const auto now = status_at(folder, name.c_str(), false);
    if (!now) return now.error();
    if (!is_unwritten(*now, file_) || !lease_.holds()) return changed_since_read(file_);
    return std::nullopt;
}

bool HeldName::is_on_overlay(const OpenFile& file) {
    const std::uint32_t type = file_system_type(file.fd.get());
    return type == OVERLAYFS_SUPER_MAGIC || type == 0;
}

std::optional<Error> compare_content(ReadContext& context, const OpenFile& a, const OpenFile& b) {
    const auto content_changed = [] {
        return Error{0, "the content has changed since it was read"};
    };
    if (a.status.size != b.status.size) return content_changed();
    FileReader a_reader(context);
    FileReader b_reader(context);
    a_reader.start(a, 0);
    b_reader.start(b, 0);
    for (Range range; range.end < a.status.size;) {
        range = {range.end, std::min(range.end + 128 * kib, a.status.size)};
        const auto ours = a_reader.window(range);
        if (!ours) return ours.error();
        const auto theirs = b_reader.window(range);
        if (!theirs) return theirs.error();
        const bool equal = ours->data != nullptr && theirs->data != nullptr
                               ? text_of(ours->bytes()) == text_of(theirs->bytes())
                               : ours->is_zeros(range) && theirs->is_zeros(range);
        if (!equal) return content_changed();
    }
    return std::nullopt;
}

}  // namespace fhash::dedup
