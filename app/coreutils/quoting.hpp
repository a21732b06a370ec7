#pragma once

#include <string>
#include <string_view>

namespace fhash::coreutils {

/// A name as GNU's messages show it: a word for the shell, quoted only if it must be, in which
/// whatever the locale cannot print is written as in $'\n'.
std::string shell_quoted(std::string_view name);
/// An option's argument as GNU's messages show it: always between the locale's quotation marks.
std::string locale_quoted(std::string_view word);

}  // namespace fhash::coreutils
