#include "fs/metadata.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

namespace fhash {
namespace {

constexpr const char* acl_xattr = "system.posix_acl_access";

std::array<timespec, 2> only_mtime(Timestamp mtime) {
    return {{{0, UTIME_OMIT}, {mtime.seconds, mtime.nanoseconds}}};
}

/// exFAT and SMB answer so for what they cannot hold, and any file system for what is not ours.
bool is_refusal(int code) {
    return code == EPERM || code == EACCES || code == ENOTSUP || code == ENOSYS || code == EINVAL;
}

}  // namespace

Result<Metadata> Metadata::of(const OpenFile& file) {
    auto xattrs = read_xattrs(file.fd.get());
    if (!xattrs) return xattrs.error();
    const FileStatus& status = file.status;
    return Metadata{status.uid, status.gid, status.mode, status.mtime, std::move(*xattrs)};
}

Result<Metadata> Metadata::permissions_of(const std::string& path) {
    const auto status = status_of(path);
    if (!status) return status.error();
    Metadata metadata{status->uid, status->gid, status->mode & 0777};
    std::string acl(XATTR_SIZE_MAX, '\0');
    const ssize_t size =
        retry([&] { return getxattr(path.c_str(), acl_xattr, acl.data(), acl.size()); });
    if (size < 0 && errno != ENODATA && !is_refusal(errno)) return Error::last();
    if (size > 0) metadata.xattrs.emplace_back(acl_xattr, acl.substr(0, size));
    return metadata;
}

std::optional<Error> apply_metadata(int fd, const Metadata& metadata, Fidelity fidelity) {
    const auto made = status_of(fd);
    if (!made) return made.error();
    std::optional<Error> failure;
    const auto set = [&](const std::string& part, auto call) {
        const auto error = failure ? failure : attempt(call);
        const bool is_needed = fidelity == Fidelity::exact || part.starts_with("user.");
        if (error && !failure && (is_needed || !is_refusal(error->code)))
            failure = {error->code, "cannot set its " + part + ": " + error->message};
        return !error;
    };

    // The owner comes first, as a new one clears the setuid bit and capabilities.
    const uid_t uid = metadata.uid.value_or(made->uid);
    const gid_t gid = metadata.gid.value_or(made->gid);
    unsigned allowed = 07777;
    if (gid != made->gid && !set("group", [&] { return fchown(fd, -1, gid); })) allowed &= 0707;
    if (uid != made->uid && !set("owner", [&] { return fchown(fd, uid, -1); })) allowed &= 0777;

    // The ACL comes last, as it sets the mode, which may forbid writing the others.
    Xattrs xattrs = metadata.xattrs;
    const auto acl = std::partition(xattrs.begin(), xattrs.end(),
                                    [](const auto& xattr) { return xattr.first != acl_xattr; });
    if (acl == xattrs.end()) fremovexattr(fd, acl_xattr);
    for (const auto& xattr : xattrs) {
        const bool is_set = set(xattr.first, [&] {
            return fsetxattr(fd, xattr.first.c_str(), xattr.second.data(), xattr.second.size(), 0);
        });
        if (!is_set && xattr.first == acl_xattr) allowed &= ~070U;  // they were only its mask
    }

    const unsigned mode = metadata.mode.value_or(0) & allowed;
    if (const auto now = status_of(fd); metadata.mode && (!now || now->mode != mode))
        set("mode", [&] { return fchmod(fd, mode); });
    const auto times = only_mtime(metadata.mtime.value_or(Timestamp()));
    if (metadata.mtime) set("mtime", [&] { return futimens(fd, times.data()); });
    return failure;
}

FolderTimeKeeper::FolderTimeKeeper(int folder) : folder_(folder) {
    if (const auto status = status_at(folder, ".", false)) before_ = status->mtime;
}

FolderTimeKeeper::~FolderTimeKeeper() {
    if (before_) utimensat(folder_, ".", only_mtime(*before_).data(), 0);
}

}  // namespace fhash
