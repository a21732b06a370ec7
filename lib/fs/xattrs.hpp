#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"

namespace fhash {

/// Extended attributes, which hold capabilities, ACLs and labels too: names and values, by name.
using Xattrs = std::vector<std::pair<std::string, std::string>>;

inline constexpr std::string_view capability_xattr = "security.capability";

/// None on a file system that has no such thing.
Result<Xattrs> read_xattrs(int fd);
/// For what may not be opened. A link is not followed.
Result<Xattrs> read_xattrs(const std::string& path);

}  // namespace fhash
