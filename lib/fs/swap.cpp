#include "fs/swap.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "fs/status.hpp"

namespace fhash {
namespace {

/// Network file systems may refuse a lease with EAGAIN even if there is no writer.
bool is_on_network(int fd) {
    constexpr std::uint32_t cifs = 0xff534d42;
    constexpr std::uint32_t smb2 = 0xfe534d42;
    const std::uint32_t kind = file_system_type(fd);
    return kind == NFS_SUPER_MAGIC || kind == cifs || kind == smb2;
}

}  // namespace

bool ReadLease::take(int fd) {
    // A lease break sends SIGIO, which would kill us. SIGURG is ignored by default.
    if (fcntl(fd, F_SETSIG, SIGURG) != 0 || fcntl(fd, F_SETLEASE, F_RDLCK) != 0)
        return errno != EAGAIN || is_on_network(fd);
    fd_ = fd;
    return true;
}

bool ReadLease::holds() const { return fd_ < 0 || fcntl(fd_, F_GETLEASE) == F_RDLCK; }

std::optional<Error> rename_over(int folder, const std::string& temporary,
                                 const std::string& name) {
    const auto rename = [&] {
        return attempt(
            [&] { return renameat2(folder, temporary.c_str(), folder, name.c_str(), 0); });
    };
    const bool had_target = static_cast<bool>(status_at(folder, name.c_str(), false));
    auto error = rename();
    if (!error) return std::nullopt;
    if (!had_target || status_at(folder, name.c_str(), false)) {
        unlinkat(folder, temporary.c_str(), 0);
        return error;
    }
    if (!rename()) return std::nullopt;
    return Error{error->code, error->message + "; the new version is kept as " + temporary};
}

std::optional<Error> swap_in(int folder, const std::string& temporary, const char* name,
                             const std::function<std::optional<Error>()>& check_displaced,
                             const std::function<void()>& close_displaced) {
    const auto rename = [&](unsigned flags) {
        return attempt([&] { return renameat2(folder, temporary.c_str(), folder, name, flags); });
    };
    std::optional<Error> error = rename(RENAME_EXCHANGE);
    if (!error) {
        error = check_displaced();
        if (error && rename(RENAME_EXCHANGE))
            return Error{0, error->message + "; the file is now beside it as " + temporary};
    } else if (error->code == EINVAL || error->code == ENOSYS) {  // no RENAME_EXCHANGE here
        close_displaced();
        return rename_over(folder, temporary, name);
    }
    if (const auto left = attempt([&] { return unlinkat(folder, temporary.c_str(), 0); }))
        return Error{0, error.value_or(*left).message + "; " + temporary + " is left beside it"};
    return error;
}

std::optional<Error> remove_entry(const DirectoryEntry& entry) {
    return attempt([&] { return unlinkat(entry.folder, entry.name.c_str(), 0); });
}

std::optional<Error> rename_without_replacing(const DirectoryEntry& from,
                                              const DirectoryEntry& to) {
    const auto rename = [&](unsigned flags) {
        return attempt([&] {
            return renameat2(from.folder, from.name.c_str(), to.folder, to.name.c_str(), flags);
        });
    };
    auto error = rename(RENAME_NOREPLACE);
    if (!error || (error->code != EINVAL && error->code != ENOSYS)) return error;
    // NFS and many FUSE file systems lack the flag. There an empty file claims the name first.
    if (const auto claim = Fd::open_at(to.folder, to.name.c_str(), O_WRONLY | O_CREAT | O_EXCL);
        !claim)
        return claim.error();
    error = rename(0);
    // NFS can report a failure for a rename that it has done.
    const auto left = status_at(to.folder, to.name.c_str(), false);
    if (error && left && left->size == 0) remove_entry(to);
    return error;
}

std::optional<Error> sync_folder(int folder) {
    const auto error = attempt([&] { return fsync(folder); });
    return error && error->code == EINVAL ? std::nullopt : error;
}

FolderTimeKeeper::FolderTimeKeeper(int folder) : folder_(folder) {
    if (const auto status = status_at(folder, ".", false)) before_ = status->mtime;
}

FolderTimeKeeper::~FolderTimeKeeper() {
    if (before_) utimensat(folder_, ".", only_mtime(*before_).data(), 0);
}

}  // namespace fhash
