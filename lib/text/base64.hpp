#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fhash {

/// RFC 4648, with padding.
std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);
/// Also takes the URL alphabet, which has "-" and "_" for "+" and "/".
std::optional<std::string> from_either_base64(std::string_view text);

}  // namespace fhash
