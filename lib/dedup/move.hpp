// Moves a copy out of the way. At every moment its bytes are under its old name or its new one.
#pragma once

#include "dedup/inventory.hpp"

namespace fhash::dedup {

/// The real path that --to names. Only its last part may be missing. Throws a Failure.
std::string real_destination(const std::string& folder);

/// What an earlier run has moved or has left when it was killed, and what repair has replaced, is
/// there to be deleted. So it must never be the copy that stays.
bool is_disposable(std::string_view real, std::string_view destination);

/// Where a file goes, below the destination: under its path as printed or, if that leads upward,
/// under its absolute one.
std::string path_below_destination(const std::string& path);

/// Moves `name`, one of the names of `target`, below the real path `destination`, if `source` is
/// another file with the same bytes at this moment. It overwrites nothing.
[[nodiscard]] std::optional<Error> move_copy(ReadContext& context, const File& source,
                                             const File& target, const Location& name,
                                             const std::string& destination);

}  // namespace fhash::dedup
