#pragma once

#include "entry/entry.hpp"

namespace fhash {

/// Whether the file, which lies below `root`, is a manifest, a bag's declaration, an MHL file or
/// the chain of a history. It opens only files that are named so. Safe from any thread.
bool is_inner_record(const std::string& root, const Entry& file);

}  // namespace fhash
