#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fhash {

/// `text` as UTF-8. Nothing if it is not valid in `encoding`, or the system does not know that.
/// A static program knows none.
std::optional<std::string> decoded_from(const std::string& encoding, std::string_view text);

/// In lower case, and without all that is no letter or digit: for comparing names.
std::string letters_of(std::string_view text);

}  // namespace fhash
