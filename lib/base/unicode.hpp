#pragma once

#include <string>
#include <string_view>

namespace fhash {

bool is_ascii(std::string_view text);
/// In Unicode's form NFC; as it is, if it is not UTF-8.
std::string composed(std::string_view name);

/// The form that a name shares with all that a file system may take for it: in another letter case
/// or Unicode form. As it is, if it is not UTF-8.
std::string case_folded(const std::string& name);

/// The form that a path shares with its spellings on macOS and Windows: composed, and with slashes.
std::string portable_spelling(std::string_view path);
/// False if that is the path itself, and no other's but for backslashes.
inline bool has_other_spellings(std::string_view path) {
    return !is_ascii(path) || path.find('\\') != std::string_view::npos;
}

}  // namespace fhash
