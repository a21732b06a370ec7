#include "fs/guarded_file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/sysmacros.h>

#include <csignal>

#include "fs/interrupts.hpp"

namespace fhash {

bool is_followed_link(const Location& location) {
    if (!location.follows_last()) return false;
    const auto own = status_at(AT_FDCWD, location.path.c_str(), false);
    return own && own->type == FileType::symlink;
}

Result<Location> without_last_link(Location location) {
    if (!is_followed_link(location)) return location;
    auto real = real_path(location.path);
    if (!real) return real.error();
    return Location{std::move(*real)};
}

Result<GuardedFile> GuardedFile::open(Location location) {
    std::string path = location.path;
    auto place = without_last_link(std::move(location));
    if (!place) return place.error();
    auto entry = PinnedEntry::of(*place);
    if (!entry) return entry.error();
    // Later looks go past the attribute cache, so this one must too.
    if (const auto refreshed = entry->status(); !refreshed) return refreshed.error();
    place->followed = std::min(place->followed, place->path.rfind('/') + 1);
    auto opened = Resolver().open(*place);
    if (!opened) return opened.error();
    return GuardedFile(std::move(path), std::move(*entry), std::move(*opened));
}

std::optional<Error> GuardedFile::take_lease() {
    const int fd = opened_.fd.get();
    const std::uint32_t type = file_system_type(fd);
    // There a lease is a delegation, which our own link or rename recalls and then waits for.
    if (type == NFS_SUPER_MAGIC) return std::nullopt;
    // A lease break sends SIGIO, which would kill us. SIGURG is ignored by default.
    has_lease_ = fcntl(fd, F_SETSIG, SIGURG) == 0 && fcntl(fd, F_SETLEASE, F_RDLCK) == 0;
    is_lease_forbidden_ = !has_lease_ && errno == EACCES && !is_smb(type);
    // SMB gives EAGAIN whenever the server has granted no oplock.
    if (has_lease_ || errno != EAGAIN || is_smb(type)) return std::nullopt;
    return Error{ETXTBSY, path_ + " is open for writing"};
}

bool GuardedFile::is_on_overlay(const OpenFile& file) {
    const std::uint32_t type = file_system_type(file.fd.get());
    return type == OVERLAYFS_SUPER_MAGIC || type == 0;
}

bool GuardedFile::is_stacked(const OpenFile& file) {
    constexpr std::uint32_t fuse = 0x65735546;
    // The driver of a disk, as ntfs-3g and exfat-fuse are, is the only way to it. But to the
    // kernel, each hard link there is a file of its own.
    const bool is_only_way = major(file.status.id.device) != 0 && file.status.links == 1;
    return is_on_overlay(file) || (file_system_type(file.fd.get()) == fuse && !is_only_way);
}

std::optional<Error> GuardedFile::check_untouched() const {
    const auto now = entry_.status();
    if (!now) return now.error();
    return now->same_version(opened_.status) ? std::nullopt : std::optional(changed());
}

std::optional<Error> GuardedFile::check_is_at(const DirectoryEntry& place) const {
    const auto now = place.status();
    if (!now) return now.error();
    const FileStatus& then = opened_.status;
    const bool is_same = now->id == then.id && now->type == then.type && now->size == then.size &&
                         now->mtime == then.mtime &&
                         (!has_lease_ || fcntl(opened_.fd.get(), F_GETLEASE) == F_RDLCK);
    return is_same ? std::nullopt : std::optional(changed());
}

std::optional<Error> GuardedFile::replace(const DirectoryEntry& name,
                                          const DirectoryEntry& temporary) {
    const DeferInterrupts until_replaced;
    auto error = check_is_at(name);
    if (!error) error = exchange_entries(temporary, name);
    if (error && error->code == ENOTSUP) {
        opened_.fd = Fd();
        has_lease_ = false;
        return replace_file(temporary, name);
    }
    if (!error && (error = check_is_at(temporary)) && exchange_entries(temporary, name))
        return Error{0, error->message + "; the file is now beside it as " + temporary.name};
    if (const auto left = remove_entry(temporary))
        return Error{0,
                     error.value_or(*left).message + "; " + temporary.name + " is left beside it"};
    return error;
}

std::optional<Error> GuardedFile::move_to(const DirectoryEntry& place, const std::string& shown,
                                          const Check& check_moved) const {
    const DeferInterrupts until_checked;
    if (auto error = check_untouched()) return error;
    if (auto error = rename_without_replacing(entry_, place)) return error;
    auto error = check_moved();
    if (!error) error = check_is_at(place);
    if (error && rename_without_replacing(place, entry_))
        return Error{0, error->message + "; the file is now " + shown};
    return error;
}

}  // namespace fhash
