#include "fs/rename.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "fs/output.hpp"

namespace fhash {
namespace {

std::optional<Error> rename_entry(const DirectoryEntry& from, const DirectoryEntry& to,
                                  unsigned flags) {
    const auto error = attempt([&] {
        return renameat2(from.folder, from.name.c_str(), to.folder, to.name.c_str(), flags);
    });
    const bool lacks_flag = flags != 0 && error && (error->code == EINVAL || error->code == ENOSYS);
    return lacks_flag ? Error::system(ENOTSUP) : error;
}

/// SMB grants a write lease only on a file that nobody else has open, on any machine.
bool may_be_open_on_smb(const DirectoryEntry& entry) {
    auto file = Fd::open_at(entry.folder, entry.name.c_str(), O_PATH | O_NOFOLLOW);
    if (!file || !is_smb(file_system_type(file->get()))) return false;
    file = Fd::open_at(entry.folder, entry.name.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
    return !file || fcntl(file->get(), F_SETSIG, SIGURG) != 0 ||
           fcntl(file->get(), F_SETLEASE, F_WRLCK) != 0;
}

/// An open file can be renamed there, or else refuses that without harm.
std::optional<Error> rename_in_two_steps(const DirectoryEntry& from, const DirectoryEntry& to) {
    const DirectoryEntry aside = to.sibling(temporary_path_for(to.name));
    if (auto error = rename_entry(to, aside, RENAME_NOREPLACE)) return error;
    auto error = rename_entry(from, to, RENAME_NOREPLACE);
    error ? rename_entry(aside, to, RENAME_NOREPLACE) : remove_entry(aside);
    return error;
}

}  // namespace

Result<FileStatus> DirectoryEntry::status() const {
    struct statx refreshed {};
    statx(folder, name.c_str(), AT_SYMLINK_NOFOLLOW | AT_STATX_FORCE_SYNC, STATX_BASIC_STATS,
          &refreshed);
    return status_at(folder, name.c_str(), false);
}

Result<PinnedEntry> PinnedEntry::of(Location location) {
    location.followed = std::min(location.followed, location.path.rfind('/') + 1);
    Resolver resolver;
    const auto at = resolver.locate(location);
    if (!at) return at.error();
    auto folder = Fd::open_at(at->folder, ".", O_PATH | O_DIRECTORY);
    if (!folder) return folder.error();
    return PinnedEntry{{folder->get(), at->name}, std::move(*folder)};
}

std::optional<Error> remove_entry(const DirectoryEntry& entry) {
    return attempt([&] { return unlinkat(entry.folder, entry.name.c_str(), 0); });
}

std::optional<Error> link_entry(const DirectoryEntry& from, const DirectoryEntry& to) {
    return attempt(
        [&] { return linkat(from.folder, from.name.c_str(), to.folder, to.name.c_str(), 0); });
}

std::optional<Error> exchange_entries(const DirectoryEntry& a, const DirectoryEntry& b) {
    return rename_entry(a, b, RENAME_EXCHANGE);
}

std::optional<Error> rename_over(const DirectoryEntry& from, const DirectoryEntry& to) {
    const auto renamed = from.status();
    const auto before = to.status();
    auto error = may_be_open_on_smb(to) ? rename_in_two_steps(from, to) : rename_entry(from, to, 0);
    if (!error) return std::nullopt;
    const auto now = to.status();
    if (now && renamed && now->id == renamed->id && !from.status()) return std::nullopt;
    if (now || (!before && before.error().is_absence())) return error;
    if (!rename_entry(from, to, 0)) return std::nullopt;
    return Error{ENOLINK, error->message + "; the new version is kept as " + from.name};
}

std::optional<Error> rename_without_replacing(const DirectoryEntry& from,
                                              const DirectoryEntry& to) {
    auto error = rename_entry(from, to, RENAME_NOREPLACE);
    if (!error || error->code != ENOTSUP) return error;
    // An empty file claims the name first. A link and an unlink could remove a file just saved.
    if (const auto claim = Fd::open_at(to.folder, to.name.c_str(), O_WRONLY | O_CREAT | O_EXCL);
        !claim)
        return claim.error();
    error = rename_over(from, to);
    if (const auto left = to.status(); error && left && left->size == 0) remove_entry(to);
    return error;
}

std::optional<Error> replace_file(const DirectoryEntry& temporary, const DirectoryEntry& name) {
    auto error = rename_over(temporary, name);
    if (error && error->code != ENOLINK) remove_entry(temporary);
    return error;
}

std::optional<Error> publish_file(const DirectoryEntry& temporary, const DirectoryEntry& name) {
    auto error = rename_entry(temporary, name, RENAME_NOREPLACE);
    if (!error || error->code != ENOTSUP) return error;
    // A link is better than a claim here: a kill leaves no empty file under the name.
    if (link_entry(temporary, name)) return rename_without_replacing(temporary, name);
    return remove_entry(temporary);
}

std::optional<Error> obstacle_to_replacing(const DirectoryEntry& name) {
    for (const char* part : {".", name.name.c_str()}) {
        struct statx status {};
        if (statx(name.folder, part, AT_SYMLINK_NOFOLLOW, 0, &status) == 0 &&
            (status.stx_attributes & (STATX_ATTR_IMMUTABLE | STATX_ATTR_APPEND)) != 0)
            return Error{EPERM, std::string(part == name.name ? "it" : "its folder") +
                                    " is immutable or append-only; see chattr(1)"};
    }
    return attempt([&] { return faccessat(name.folder, ".", W_OK, AT_EACCESS); });
}

std::optional<Error> sync_folder(int folder, const std::string& path) {
    const auto opened = Fd::open_at(folder, path.c_str(), O_RDONLY | O_DIRECTORY);
    const auto error = opened ? attempt([&] { return fsync(opened->get()); }) : opened.error();
    // A drop box cannot be opened, and some file systems cannot sync a folder.
    return error && error->code == (opened ? EINVAL : EACCES) ? std::nullopt : error;
}

}  // namespace fhash
