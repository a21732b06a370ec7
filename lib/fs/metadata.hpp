// Giving a new file the metadata of the one that it stands for.
#pragma once

#include <optional>

#include "fs/resolver.hpp"
#include "fs/xattrs.hpp"

namespace fhash {

/// What is absent stays as the file was made, but for an ACL that its folder has handed down.
struct Metadata {
    std::optional<std::uint32_t> uid;
    std::optional<std::uint32_t> gid;
    std::optional<std::uint16_t> mode;
    std::optional<Timestamp> mtime;
    Xattrs xattrs;

    static Result<Metadata> of(const OpenFile& file);
    /// Only who may use it: the owner, group, ACL and permission bits.
    static Result<Metadata> permissions_of(const std::string& path);
};

enum class Fidelity : std::uint8_t {
    exact,
    /// As far as the file system and our rights allow, as by mv. Nobody gains a right by what is
    /// left out, and a `user.` attribute is data, which is never left out.
    best_effort,
};

/// The error names the part that has failed.
[[nodiscard]] std::optional<Error> apply_metadata(int fd, const Metadata& metadata,
                                                  Fidelity fidelity);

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
