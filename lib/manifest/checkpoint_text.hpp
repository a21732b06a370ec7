// An entry's checkpoints as a manifest spells them: for each, all algorithms' states in hex.
#pragma once

#include "entry/entry.hpp"

namespace fhash {

/// Each of the checksums has checkpoints.
std::vector<std::string> checkpoint_texts(const Checksums& checksums);

/// False, with the entry as it was, unless they have the form that its size and algorithms call
/// for. That is no error, since nothing rests on them.
bool adopt_checkpoints(std::span<const std::string_view> texts, Entry& entry);

}  // namespace fhash
