#pragma once

#include "base/notice.hpp"
#include "compare/judge.hpp"
#include "fs/file_modes.hpp"

namespace fhash {

/// Modes and owners that the file system of `root` cannot hold are no difference, unless there are
/// rules: a watched system gets no such allowance.
inline void allow_for_made_up_modes(Rule& rule, const std::string& root, const Notify& notify) {
    if (!rule.mode_and_owner || !rule.by_path.empty() || !tree_has_made_up_modes(root)) return;
    rule.mode_and_owner = false;
    notify(Severity::note,
           root + ": its file system stores no modes or owners, so they are not compared");
}

}  // namespace fhash
