// Replacing or moving a file without losing a write to it.
#pragma once

#include <functional>

#include "fs/rename.hpp"

namespace fhash {

/// A file that is open under one of its names, and is watched for changes from then on. The error
/// for a change is ESTALE, and that for a writer ETXTBSY.
class GuardedFile {
public:
    using Check = std::function<std::optional<Error>()>;

    /// Of a symbolic link that the location follows, it is the target that is guarded.
    static Result<GuardedFile> open(Location location);

    const OpenFile& opened() const { return opened_; }
    const DirectoryEntry& entry() const { return entry_; }

    /// Fails if the file is open for writing; if it is opened so later, the checks fail. Only the
    /// owner and root get such a lease, and not on every file system; others succeed without.
    [[nodiscard]] std::optional<Error> take_lease();
    bool has_lease() const { return has_lease_; }
    /// Its owner or root would have got one.
    bool is_lease_forbidden() const { return is_lease_forbidden_; }
    /// If not, only a rename or a link, which keep the inode, are sure to keep every write.
    bool sees_all_writers() const { return has_lease_ && !is_stacked(opened_); }

    /// Fails if the inode, size, mtime or ctime under its name has changed.
    [[nodiscard]] std::optional<Error> check_untouched() const;
    /// Fails unless `place` is this file, unwritten. Our own links and renames renew the ctime, so
    /// here the lease stands in for it.
    [[nodiscard]] std::optional<Error> check_is_at(const DirectoryEntry& place) const;

    /// As replace_file(), for any `name` of this file. The two are exchanged, so that a file that
    /// was saved at the last instant is seen and put back. Where they cannot be, this one is
    /// closed.
    [[nodiscard]] std::optional<Error> replace(const DirectoryEntry& name,
                                               const DirectoryEntry& temporary);
    /// Overwrites nothing. It is undone if the file has changed, or `check_moved` fails.
    [[nodiscard]] std::optional<Error> move_to(const DirectoryEntry& place,
                                               const std::string& shown,
                                               const Check& check_moved) const;

    /// On an overlay or a FUSE view, it can be written underneath, where a lease sees nothing.
    static bool is_stacked(const OpenFile& file);
    /// There even a shared mapping holds only the file underneath open.
    static bool is_on_overlay(const OpenFile& file);

private:
    GuardedFile(std::string path, PinnedEntry entry, OpenFile opened)
        : path_(std::move(path)), entry_(std::move(entry)), opened_(std::move(opened)) {}

    Error changed() const { return {ESTALE, path_ + " has changed since it was read"}; }

    std::string path_;
    PinnedEntry entry_;
    OpenFile opened_;
    bool has_lease_ = false;
    bool is_lease_forbidden_ = false;
};

/// Whether the location names a symbolic link that is followed.
bool is_followed_link(const Location& location);
/// What such a link leads to; else the location itself.
Result<Location> without_last_link(Location location);

}  // namespace fhash
