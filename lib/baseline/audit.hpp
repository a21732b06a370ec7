// Checking what is stored with a manifest.
#pragma once

#include "baseline/tree_check.hpp"

namespace fhash {

/// Verdicts on the files of the history that are damaged or missing. Each has what the file must
/// be, and where.
std::vector<Verdict> audit_history(const TreeCheck& check);

/// Gives as `added` whatever in the baseline's folder fhash cannot account for, if that folder lies
/// in the tree: the walk leaves it out, and nothing may hide there. Parity has an audit of its own.
void audit_folder(const TreeCheck& check, const VerdictSink& add);

}  // namespace fhash
