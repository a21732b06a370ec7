// Which of several equal files a person would keep. It never looks at the disk.
#pragma once

#include <span>

#include "walk/places.hpp"

namespace fhash::dedup {

struct KeeperCandidate {
    std::string path;
    Place place = Place::ordinary;
    /// --keep names it.
    bool is_protected = false;
    /// One that completes it lies beside it, such as a photo editor's.
    bool needs_sidecar = false;
    /// The path is a symbolic link, and the file itself may lie anywhere.
    bool is_link = false;
};

/// Only a program would look for a file there, or may drop it: it stands for no copy outside.
constexpr bool is_private_to_whole(Place place) {
    return place == Place::hidden_folder || place == Place::bundle || place == Place::repository ||
           place == Place::bag;
}

/// How many parts of the path are named as copies are: "a (1).pdf", "Copy of a", "a.bak".
std::size_t copy_marks(std::string_view path);

/// The index of the best, and among equals of the first. It is transient only if all are.
std::size_t choose_keeper(std::span<const KeeperCandidate> copies);

}  // namespace fhash::dedup
