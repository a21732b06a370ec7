// Changing names without losing a file, or a write to it.
#pragma once

#include <sys/stat.h>

#include <array>
#include <functional>

#include "base/timestamp.hpp"
#include "fs/fd.hpp"

namespace fhash {

/// A read lease cannot be had on a file that is open for writing, and breaks if it is opened for
/// writing later. Where there are no leases, it always holds. It ends with the descriptor.
class ReadLease {
public:
    /// False if the file is open for writing.
    bool take(int fd);
    bool is_real() const { return fd_ >= 0; }
    bool holds() const;

private:
    int fd_ = -1;
};

/// Gives `name` to the file that is `temporary` in the same folder, and removes that name whatever
/// happens. The two are exchanged, so that `check_displaced` can look at the old file under the
/// temporary name; if that was written at the last instant, it is put back. Where names cannot
/// be exchanged, `close_displaced` is called and rename_over() does it.
[[nodiscard]] std::optional<Error> swap_in(
    int folder, const std::string& temporary, const char* name,
    const std::function<std::optional<Error>()>& check_displaced,
    const std::function<void()>& close_displaced);

/// Renames `temporary` to `name`. Close the old file first: Linux's SMB client deletes a target
/// that is open, and then fails. So after a failure `temporary` is removed only if the old file is
/// there.
[[nodiscard]] std::optional<Error> rename_over(int folder, const std::string& temporary,
                                               const std::string& name);

struct DirectoryEntry {
    int folder;
    std::string name;
};

[[nodiscard]] std::optional<Error> rename_without_replacing(const DirectoryEntry& from,
                                                            const DirectoryEntry& to);
std::optional<Error> remove_entry(const DirectoryEntry& entry);
/// Some file systems cannot, and that is no error.
[[nodiscard]] std::optional<Error> sync_folder(int folder);

/// For futimens() and utimensat(): the atime stays.
inline std::array<timespec, 2> only_mtime(Timestamp mtime) {
    return {{{0, UTIME_OMIT}, {mtime.seconds, mtime.nanoseconds}}};
}

/// Sets a folder's mtime back at its end, where that is allowed: the same names hold the same
/// content, and backups should see no change.
class FolderTimeKeeper {
public:
    explicit FolderTimeKeeper(int folder);
    FolderTimeKeeper(const FolderTimeKeeper&) = delete;
    ~FolderTimeKeeper();

private:
    int folder_;
    std::optional<Timestamp> before_;
};

}  // namespace fhash
