// The temporary files that a killed --apply leaves. Only those of runs that have ended are removed.
#pragma once

#include "pipeline/read_context.hpp"

namespace fhash::dedup {

/// Removes those in `folder` whose bytes are also under the name that they stood in for: there or,
/// unless `destination` is empty, where a move puts it. Returns whether it removed any.
bool remove_leftovers(ReadContext& context, const Location& folder, const std::string& destination);

/// Removes, below `destination`, the unfinished copies of files that are still in `folder`.
void remove_partial_copies(const Location& folder, const std::string& destination);

/// The folder of a file, with the same limit on following links.
Location folder_of(const Location& file);

}  // namespace fhash::dedup
