#pragma once

#include <span>

#include "base/digest.hpp"
#include "dedup/inventory.hpp"

namespace fhash::dedup {

/// The SHA-256 of each of these files of the inventory, taking their holes as zeros unread: on
/// tmpfs, a look at a mapped hole fills it. A file that fails is marked so, and has no digest.
std::vector<Digest> hash_sparse_files(Inventory& inventory, std::span<const std::size_t> files);

}  // namespace fhash::dedup
