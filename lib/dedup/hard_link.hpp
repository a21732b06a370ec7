#pragma once

#include "dedup/inventory.hpp"

namespace fhash::dedup {

/// Turns `name`, one of the names of `target`, into a hard link to `source`, if their bytes and
/// attributes are equal at this moment. `name` keeps its content even after a failure or crash,
/// and its folder keeps its mtime.
[[nodiscard]] std::optional<Error> replace_with_link(ReadContext& context, const File& source,
                                                     const File& target, const Location& name);

/// How many of the file's hard links the walk found. One reached by several paths counts once.
Result<std::size_t> count_names(const File& file, std::span<const Location> other_names);

/// Whether it has as many links as its file system is known to allow.
bool is_at_link_limit(const File& file);

}  // namespace fhash::dedup
