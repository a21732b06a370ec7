#include "dedup/hard_link.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <set>

#include "dedup/attributes.hpp"
#include "fs/output.hpp"
#include "pipeline/file_reader.hpp"

namespace fhash::dedup {
namespace {

std::optional<Error> error_from(int result) {
    return result == 0 ? std::nullopt : std::optional(Error::last());
}

/// The source or target of a link: the open file, and the directory entry it was opened through.
class LinkOperand {
public:
    LinkOperand(const File& file, Location location)
        : file_(file), location_(std::move(location)) {}

    std::optional<Error> open() {
        // Replace the file that a followed symbolic link points to, never the link itself.
        const auto own = status_at(AT_FDCWD, location_.path.c_str(), false);
        if (location_.follows_last() && own && own->type == FileType::symlink) {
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

    /// Takes a read lease, which fails if the file is open for writing and breaks if it is opened
    /// for writing later. Such writes would be lost, or would change two files at once.
    std::optional<Error> take_read_lease() {
        const int fd = opened.fd.get();
        // A lease break sends SIGIO, which would kill us. SIGURG is ignored by default.
        leased_ = fcntl(fd, F_SETSIG, SIGURG) == 0 && fcntl(fd, F_SETLEASE, F_RDLCK) == 0;
        if (leased_ || errno != EAGAIN || is_network_fs()) return std::nullopt;
        return Error{0, file_.path() + " is open for writing"};
    }

    /// Fails if the inode, size, mtime or ctime has changed since open().
    std::optional<Error> check_same_version() const {
        const auto now = status_at(at.folder, at.name, false);
        if (!now) return now.error();
        if (!now->same_version(opened.status)) return changed_since_read(file_);
        return std::nullopt;
    }

    /// Fails unless `name` in `folder` is this file, unmodified, with any lease intact.
    std::optional<Error> check_is_at(int folder, const std::string& name) const {
        const auto now = status_at(folder, name.c_str(), false);
        if (!now) return now.error();
        if (!is_unwritten(*now, file_) ||
            (leased_ && fcntl(opened.fd.get(), F_GETLEASE) != F_RDLCK))
            return changed_since_read(file_);
        return std::nullopt;
    }

    Resolver::At at{};
    OpenFile opened;

private:
    /// Network file systems may refuse a lease with EAGAIN even if there is no writer.
    bool is_network_fs() const {
        constexpr std::uint32_t cifs = 0xff534d42;
        constexpr std::uint32_t smb2 = 0xfe534d42;
        struct statfs system {};
        fstatfs(opened.fd.get(), &system);
        const auto kind = static_cast<std::uint32_t>(system.f_type);
        return kind == NFS_SUPER_MAGIC || kind == cifs || kind == smb2;
    }

    const File& file_;
    Location location_;
    Resolver resolver_;
    bool leased_ = false;
};

std::optional<Error> compare(ReadContext& context, const OpenFile& source, const OpenFile& target) {
    const auto source_attributes = Attributes::of(source);
    if (!source_attributes) return source_attributes.error();
    const auto target_attributes = Attributes::of(target);
    if (!target_attributes) return target_attributes.error();
    if (*source_attributes != *target_attributes)
        return Error{0, target_attributes->difference_from(*source_attributes)};

    const auto content_changed = [] {
        return Error{0, "the content has changed since it was read"};
    };
    if (source.status.size != target.status.size) return content_changed();
    FileReader source_reader(context);
    FileReader target_reader(context);
    source_reader.start(source, 0);
    target_reader.start(target, 0);
    for (Range range; range.end < source.status.size;) {
        range = {range.end, std::min(range.end + 128 * kib, source.status.size)};
        const auto ours = source_reader.window(range);
        if (!ours) return ours.error();
        const auto theirs = target_reader.window(range);
        if (!theirs) return theirs.error();
        const bool equal = ours->data != nullptr && theirs->data != nullptr
                               ? text_of(ours->bytes()) == text_of(theirs->bytes())
                               : ours->is_zeros(range) && theirs->is_zeros(range);
        if (!equal) return content_changed();
    }
    return std::nullopt;
}

/// The two names are exchanged rather than one renamed over the other, so that a file which was
/// written or replaced at the last instant can be put back.
std::optional<Error> swap_in_link(const LinkOperand& source, const LinkOperand& target) {
    const int folder = target.at.folder;
    const std::string temporary = temporary_path_for(target.at.name);
    const auto rename = [&](unsigned flags) {
        return error_from(retry(
            [&] { return renameat2(folder, temporary.c_str(), folder, target.at.name, flags); }));
    };

    const DeferInterrupts defer;
    std::optional<Error> error = error_from(retry(
        [&] { return linkat(source.at.folder, source.at.name, folder, temporary.c_str(), 0); }));
    if (error) return error;
    error = source.check_is_at(folder, temporary);
    if (!error) error = target.check_same_version();
    if (!error) {
        error = rename(RENAME_EXCHANGE);
        if (!error) {
            error = target.check_is_at(folder, temporary);
            if (error && rename(RENAME_EXCHANGE))
                return Error{0, error->message + "; the file is now beside it as " + temporary};
        } else if (error->code == EINVAL || error->code == ENOSYS) {  // no RENAME_EXCHANGE here
            error = rename(0);
            if (!error) return std::nullopt;
        }
    }
    if (const auto left = error_from(retry([&] { return unlinkat(folder, temporary.c_str(), 0); })))
        return Error{0, error.value_or(*left).message + "; " + temporary + " is left beside it"};
    return error;
}

}  // namespace

Result<std::size_t> count_names(const File& file) {
    if (file.other_names.empty()) return std::size_t{1};
    std::set<std::pair<FileId, std::string>> names;
    for (std::size_t i = 0; i <= file.other_names.size(); ++i) {
        LinkOperand operand(file, i == 0 ? file.location : file.other_names[i - 1]);
        if (auto error = operand.open()) return std::move(*error);
        const auto folder = status_at(operand.at.folder, ".", false);
        if (!folder) return folder.error();
        names.emplace(folder->id, operand.at.name);
    }
    return names.size();
}

std::optional<Error> replace_with_link(ReadContext& context, const File& source, const File& target,
                                       const Location& name) {
    LinkOperand kept(source, source.location);
    LinkOperand replaced(target, name);
    if (auto error = kept.open()) return error;
    if (auto error = replaced.open()) return error;
    if (!is_unwritten(kept.opened.status, source)) return changed_since_read(source);
    // Already linked: the walk may have reached this name by two paths.
    if (replaced.opened.status.id == source.status.id) return std::nullopt;
    if (!is_unwritten(replaced.opened.status, target)) return changed_since_read(target);

    if (auto error = compare(context, kept.opened, replaced.opened)) return error;
    if (auto error = kept.take_read_lease()) return error;
    if (auto error = replaced.take_read_lease()) return error;
    if (auto error = kept.check_same_version()) return error;
    return swap_in_link(kept, replaced);
}

}  // namespace fhash::dedup
