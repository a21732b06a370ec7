// A list may be in any order, so whatever needs a manifest's order holds it in memory.
#pragma once

#include <deque>

#include "entry/selection.hpp"
#include "entry/source.hpp"
#include "lists/listed.hpp"

namespace fhash {

using ListedFiles = std::deque<Listed>;

/// Without "." parts and doubled slashes.
std::string normal_listed_path(std::string path);

/// Sorts by path and makes one of all that is said of a path. Throws if that is contradictory.
void sort_and_unite(ListedFiles& files, const std::string& subject);

/// The algorithms by which every file has a digest.
AlgorithmList shared_algorithms(const ListedFiles& files);

/// Sorted files as a source of entries.
class ListSource final : public EntrySource {
public:
    ListSource(ListedFiles files, Selection selection)
        : files_(std::move(files)), selection_(std::move(selection)) {}

    Entries next_batch() override;

private:
    ListedFiles files_;
    Selection selection_;
};

}  // namespace fhash
