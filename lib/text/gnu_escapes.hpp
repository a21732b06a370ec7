#pragma once

#include <optional>
#include <string>
#include <string_view>

// In the lists of sha256sum, a line that starts with a backslash has \\, \n and \r in its name.

namespace fhash {

bool needs_gnu_escapes(std::string_view name);

std::string gnu_escaped(std::string_view name);

/// Nothing if a backslash starts none of the three escapes.
std::optional<std::string> gnu_unescaped(std::string_view escaped);

}  // namespace fhash
