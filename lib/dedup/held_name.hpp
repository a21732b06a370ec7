// What replacing and moving a file share: telling that nobody has written it in the meantime.
#pragma once

#include "dedup/inventory.hpp"
#include "fs/swap.hpp"

namespace fhash::dedup {

/// An open file, and the directory entry it was opened through.
class HeldName {
public:
    HeldName(const File& file, Location location) : file_(file), location_(std::move(location)) {}

    std::optional<Error> open();
    /// Fails if the file is open for writing, and breaks if it is opened for writing later. Only
    /// the owner and root get a lease; for others this succeeds without.
    std::optional<Error> take_read_lease();
    /// Whether the lease shows every writer. Beneath a FUSE mount, there may be others.
    bool sees_writers() const;

    /// Fails if the inode, size, mtime or ctime has changed since open().
    std::optional<Error> check_same_version() const;
    /// Fails unless `name` in `folder` is this file, unmodified, with any lease intact.
    std::optional<Error> check_is_at(int folder, const std::string& name) const;

    /// There a shared mapping holds only the underlying file open, so a lease misses that writer.
    static bool is_on_overlay(const OpenFile& file);

    Resolver::At at{};
    OpenFile opened;

private:
    const File& file_;
    Location location_;
    Resolver resolver_;
    ReadLease lease_;
};

/// Whether the location names a symbolic link that the walk has followed.
bool is_followed_link(const Location& location);

/// Fails unless their bytes are equal.
[[nodiscard]] std::optional<Error> compare_content(ReadContext& context, const OpenFile& a,
                                                   const OpenFile& b);

}  // namespace fhash::dedup
