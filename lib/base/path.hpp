// Paths as byte strings. Nothing here looks at the file system.
#pragma once

#include <string>
#include <string_view>

namespace fhash {

/// An empty or "." folder adds nothing, and an absolute `name` is returned as it is.
std::string join_path(std::string_view folder, std::string_view name);
/// "a/b/c" gives "a/b", "/a" gives "/", and "a" gives ".".
std::string_view parent_path(std::string_view path);
std::string_view base_name(std::string_view path);

/// Whether `path` is `folder` or lies below it. Both must be normal; "." holds every relative path.
bool is_within(std::string_view path, std::string_view folder);
/// The relative path from `folder` to `path`, with ".." where needed. Both must be absolute and
/// normal.
std::string relative_path(std::string_view path, std::string_view folder);
/// Drops "." parts and doubled or trailing slashes, and resolves ".." lexically.
std::string normal_path(std::string_view path);

/// Relative, and without NUL bytes or empty, "." or ".." parts: it cannot escape its root.
bool is_plain_relative(std::string_view path);

}  // namespace fhash
