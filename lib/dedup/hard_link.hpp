#pragma once

#include "dedup/inventory.hpp"
#include "fs/xattrs.hpp"

namespace fhash::dedup {

/// What all the names of one inode have in common, beside content and times.
struct Attributes {
    std::uint64_t device = 0;
    std::uint32_t uid = 0;
    std::uint32_t gid = 0;
    std::uint16_t mode = 0;
    Xattrs xattrs;

    static Result<Attributes> of(const OpenFile& file);
    /// In words, why a file with these cannot become a link to one with `other`.
    std::string difference_from(const Attributes& other) const;

    bool operator==(const Attributes&) const = default;
    bool operator<(const Attributes& other) const;
};

/// Turns `name`, one of the names of `target`, into a hard link to `source`, if their bytes and
/// attributes are equal at this moment. Whatever happens, `name` always holds its content.
[[nodiscard]] std::optional<Error> replace_with_link(ReadContext& context, const File& source,
                                                     const File& target, const Location& name);

/// How many of the file's hard links the walk met. It may have come to one by several routes.
Result<std::size_t> count_names(const File& file);

}  // namespace fhash::dedup
