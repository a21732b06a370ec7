// Changing names without losing a file, also where rename(2) is not what POSIX says:
//
//             EXCHANGE  NOREPLACE  link  rename over a file
//   SMB       no        yes        some  if that is open anywhere, deletes it and may then fail
//   NFS       no        no         yes   a request that is sent twice can succeed and report
//   failure exFAT     no        kernel     no    no journal: a power cut can leave either name, or
//   both ntfs-3g   no        no         yes   a series of links and unlinks
//
// So the new version is synced and closed first, and is removed only while the old one is there.
#pragma once

#include "fs/resolver.hpp"

namespace fhash {

/// For what file_system_type() returns.
inline bool is_smb(std::uint32_t type) { return type == 0xff534d42 || type == 0xfe534d42; }

struct DirectoryEntry {
    int folder;
    std::string name;

    /// Past the attribute caches of NFS, SMB and FUSE. A link is not followed.
    Result<FileStatus> status() const;
    DirectoryEntry sibling(std::string other) const { return {folder, std::move(other)}; }
};

/// Holds its folder open, so that no rename above can redirect it.
struct PinnedEntry : DirectoryEntry {
    static Result<PinnedEntry> of(Location location);

    Fd pinned;
};

std::optional<Error> remove_entry(const DirectoryEntry& entry);
[[nodiscard]] std::optional<Error> link_entry(const DirectoryEntry& from, const DirectoryEntry& to);
/// ENOTSUP where the file system cannot.
[[nodiscard]] std::optional<Error> exchange_entries(const DirectoryEntry& a,
                                                    const DirectoryEntry& b);
/// Close both first. `from` stays after a failure; if `to` has gone, the error says where it is.
[[nodiscard]] std::optional<Error> rename_over(const DirectoryEntry& from,
                                               const DirectoryEntry& to);
[[nodiscard]] std::optional<Error> rename_without_replacing(const DirectoryEntry& from,
                                                            const DirectoryEntry& to);

/// Gives `name` to a finished temporary file, which is gone afterwards unless it is the only
/// version left.
[[nodiscard]] std::optional<Error> replace_file(const DirectoryEntry& temporary,
                                                const DirectoryEntry& name);
/// The same for a name that must be free. The temporary file stays after a failure.
[[nodiscard]] std::optional<Error> publish_file(const DirectoryEntry& temporary,
                                                const DirectoryEntry& name);
/// Why the folder would not let `name` be made or replaced, as far as can be told without trying.
std::optional<Error> obstacle_to_replacing(const DirectoryEntry& name);

/// Makes the names in a folder durable. Where that cannot be asked for, it is no error.
[[nodiscard]] std::optional<Error> sync_folder(int folder, const std::string& path = ".");

}  // namespace fhash
