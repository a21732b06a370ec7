// Moves a copy out of the way. At every moment its bytes are under its old name or its new one.
#pragma once

#include "dedup/inventory.hpp"

namespace fhash::dedup {

/// The real path that --to names. Only its last part may be missing. Throws a Failure.
std::string real_destination(const std::string& folder);

/// Where a file or folder goes: under its path as printed or, if that leads upward, under its
/// absolute one.
Location place_below(const std::string& destination, const std::string& path);

/// Whether `place` has the bytes, mtime and user attributes of `file`, as an interrupted move
/// leaves it.
bool is_finished_copy(ReadContext& context, const OpenFile& file, const Location& place);

/// Moves `name`, one of the names of `target`, below the real path `destination`, if `source`, a
/// separate copy, has the same bytes on its disk at this moment. It overwrites nothing.
[[nodiscard]] std::optional<Error> move_copy(ReadContext& context, const File& source,
                                             const File& target, const Location& name,
                                             const std::string& destination);

}  // namespace fhash::dedup
