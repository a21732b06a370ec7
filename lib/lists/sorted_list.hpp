// A list may be in any order, so whatever needs a manifest's order holds it in memory.
#pragma once

#include <deque>

#include "lists/listed.hpp"

namespace fhash {

using ListedFiles = std::deque<Listed>;

/// Without "." parts and doubled slashes.
std::string normal_listed_path(std::string path);

/// Sorts by path and makes one of all that is said of a path. Throws if that is contradictory.
void sort_and_unite(ListedFiles& files, const std::string& subject);

/// The algorithms by which every file has a digest, the best first.
std::vector<const Algorithm*> shared_algorithms(const ListedFiles& files);
/// The order of preference: the table's, but those that are broken last.
bool is_better(const Algorithm* a, const Algorithm* b);

}  // namespace fhash
