#include "dedup/attributes.hpp"

#include <tuple>

namespace fhash::dedup {

Result<Attributes> Attributes::of(const OpenFile& file) {
    auto xattrs = read_xattrs(file.fd.get());
    if (!xattrs) return xattrs.error();
    const FileStatus& status = file.status;
    return Attributes{status.id.device, status.uid, status.gid, status.mode, std::move(*xattrs)};
}

std::string Attributes::difference_from(const Attributes& other) const {
    if (device != other.device) return "on another file system";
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
    return std::tie(device, uid, gid, mode, xattrs) <
           std::tie(other.device, other.uid, other.gid, other.mode, other.xattrs);
}

}  // namespace fhash::dedup
