#include "fs/xattrs.hpp"

#include <sys/xattr.h>

#include <algorithm>

#include "fs/fd.hpp"

namespace fhash {
namespace {

/// `get(buffer, size)` is one of the calls that tell the size when given none.
template <class Get>
Result<std::string> sized(Get get) {
    while (true) {
        const ssize_t needed = retry([&] { return get(nullptr, 0); });
        if (needed < 0) return Error::last();
        std::string value(needed, '\0');
        const ssize_t got =
            needed == 0 ? 0 : retry([&] { return get(value.data(), value.size()); });
        if (got >= 0) return value.substr(0, got);
        if (errno != ERANGE) return Error::last();
    }
}

template <class File, class List, class Get>
Result<Xattrs> read_all(File file, List list, Get get) {
    Xattrs xattrs;
    const auto names = sized([&](char* into, std::size_t size) { return list(file, into, size); });
    if (!names) return names.error().code == ENOTSUP ? Result<Xattrs>(xattrs) : names.error();

    for (std::size_t at = 0; at < names->size();) {
        const std::string name = names->c_str() + at;
        at += name.size() + 1;
        auto value = sized(
            [&](char* into, std::size_t size) { return get(file, name.c_str(), into, size); });
        if (value) {
            xattrs.emplace_back(name, std::move(*value));
        } else if (value.error().code != ENODATA) {
            return value.error();
        }
    }
    std::sort(xattrs.begin(), xattrs.end());
    return xattrs;
}

}  // namespace

Result<Xattrs> read_xattrs(int fd) { return read_all(fd, flistxattr, fgetxattr); }

Result<Xattrs> read_xattrs(const std::string& path) {
    return read_all(path.c_str(), llistxattr, lgetxattr);
}

}  // namespace fhash
