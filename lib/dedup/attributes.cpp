#include "dedup/attributes.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <tuple>

namespace fhash::dedup {

Result<Attributes> Attributes::of(const OpenFile& file) {
    auto xattrs = read_xattrs(file.fd.get());
    if (!xattrs) return xattrs.error();
    const FileStatus& status = file.status;
    struct statx extended {};
    const bool knows_mount =
        statx(file.fd.get(), "", AT_EMPTY_PATH, STATX_MNT_ID, &extended) == 0 &&
        (extended.stx_mask & STATX_MNT_ID) != 0;
    return Attributes{status.id.device, status.uid,         status.gid,
                      status.mode,      std::move(*xattrs), knows_mount ? extended.stx_mnt_id : 0};
}

std::string Attributes::difference_from(const Attributes& other) const {
    if (device != other.device) return "on another file system";
    if (mount != other.mount) return "on another mount";
    std::string list;
    const auto note = [&](bool differs, const char* what) {
        if (differs) (list += list.empty() ? "" : ", ") += what;
    };
    note(uid != other.uid, "owner");
    note(gid != other.gid, "group");
    note(mode != other.mode, "mode");
    note(xattrs != other.xattrs, "xattrs");
    return "differs in " + list;
}

bool Attributes::operator<(const Attributes& other) const {
    return std::tie(device, uid, gid, mode, xattrs, mount) <
           std::tie(other.device, other.uid, other.gid, other.mode, other.xattrs, other.mount);
}

}  // namespace fhash::dedup
