#pragma once

#include <string>
#include <string_view>

namespace fhash::coreutils {

/// A name as GNU's messages show it: a word for the shell, quoted only if it must be, in which
/// whatever the locale cannot print is written as in $'\n'.
std::string shell_quoted(std::string_view name);

}  // namespace fhash::coreutils
