// Folders in which files are named by their digests; see fhash-stores(7).
#pragma once

#include "base/notice.hpp"
#include "lists/catalog.hpp"

namespace fhash {

/// Nothing unless the folder is a store of a known kind. What cannot be checked in it is reported
/// as an error.
std::optional<Catalog> read_store(const std::string& folder, const Notify& notify);

}  // namespace fhash
