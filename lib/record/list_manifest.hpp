#pragma once

#include "lists/sorted_list.hpp"
#include "manifest/header.hpp"

namespace fhash {

/// Makes the paths of `files`, which are absolute or start in the current folder, relative to a
/// root, sorts them, and returns the header of a manifest of just these files, to be stored at
/// `location`. The root is `folder` if that holds them all, else the deepest folder that does.
Header place_listed_files(ListedFiles& files, const std::string& folder,
                          const std::string& location);

}  // namespace fhash
