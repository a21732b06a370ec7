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
/// The path, where it came from, and what has changed. The names in it may hold any bytes.
std::string describe_subject(const Verdict& verdict, const std::string& root = "");
/// Why the verdict is `unreadable`.
std::string error_of(const Verdict& verdict);

}  // namespace fhash::app
