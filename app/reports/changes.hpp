// A verdict's changes in words.
#pragma once

#include "compare/verdict.hpp"

namespace fhash::app {

struct Change {
    std::string what;  // such as "mode" or "xattr NAME"
    std::string before;
    std::string after;
};

/// Capabilities and ACLs are `in_words`, or else as getfattr shows them.
std::vector<Change> describe_changes(const Verdict& verdict, bool in_words = false);
/// Lines for --details: what the content was and is, or all about a file that is new or gone.
std::vector<std::string> describe_details(const Verdict& verdict);
/// The path, where it came from, and what has changed. The names in it may hold any bytes.
std::string describe_subject(const Verdict& verdict, const std::string& root = "",
                             bool in_words = false);
/// Why the verdict is `unreadable`.
std::string error_of(const Verdict& verdict);

}  // namespace fhash::app
