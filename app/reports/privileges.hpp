// What gives rights, in the words of the tools that set it.
#pragma once

#include "compare/verdict.hpp"

namespace fhash::app {

/// As getcap shows capabilities, and `getfacl -n` an ACL, with commas. "" for any other attribute.
std::string xattr_in_words(std::string_view name, std::string_view value);

/// What a finding has that an intruder would want, such as "setuid root", and its record had not.
/// A privileged file whose content has changed counts too.
std::vector<std::string> dangers_of(const Verdict& verdict);

}  // namespace fhash::app
