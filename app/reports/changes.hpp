// A verdict's changes in words.
#pragma once

#include "compare/verdict.hpp"

namespace fhash::app {

struct Change {
    std::string what;  // "type", "mode", "uid", "gid", "xattr NAME" or "target"
    std::string before;
    std::string after;
};

std::vector<Change> describe_changes(const Verdict& verdict);
/// Why the verdict is `unreadable`.
std::string error_of(const Verdict& verdict);

}  // namespace fhash::app
