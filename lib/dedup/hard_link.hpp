#pragma once

#include "dedup/inventory.hpp"

namespace fhash::dedup {

/// Turns `name`, one of the names of `target`, into a hard link to `source`, if their bytes and
/// attributes are equal at this moment. Whatever happens, `name` always holds its content.
[[nodiscard]] std::optional<Error> replace_with_link(ReadContext& context, const File& source,
                                                     const File& target, const Location& name);

/// How many of the file's hard links the walk met. It may have come to one by several routes.
Result<std::size_t> count_names(const File& file);

}  // namespace fhash::dedup
