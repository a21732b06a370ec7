#pragma once

#include "fs/resolver.hpp"
#include "fs/xattrs.hpp"

namespace fhash::dedup {

/// The inode metadata that must be equal for two files to become hard links. Times need not be.
struct Attributes {
    std::uint64_t device = 0;
    std::uint32_t uid = 0;
    std::uint32_t gid = 0;
    std::uint16_t mode = 0;
    Xattrs xattrs;
    /// link(2) cannot cross even two mounts of one file system. 0 if the kernel does not tell.
    std::uint64_t mount = 0;

    static Result<Attributes> of(const OpenFile& file);
    /// The reason to report for not linking a file with these attributes to one with `other`.
    std::string difference_from(const Attributes& other) const;

    bool operator==(const Attributes&) const = default;
    bool operator<(const Attributes& other) const;
};

}  // namespace fhash::dedup
