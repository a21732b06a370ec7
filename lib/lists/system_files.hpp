// A system's own small files. `root` is a real path, and links resolve inside it.
#pragma once

#include <vector>

#include "base/error.hpp"

namespace fhash {

/// Only a regular file, so that a FIFO in its place stalls nothing.
Result<std::string> read_system_file(const std::string& root, const std::string& path);
/// The same, but "" if it is not there; any other trouble throws.
std::string read_optional_system_file(const std::string& root, const std::string& path);
/// Sorted; none if the folder cannot be read.
std::vector<std::string> names_of_files(const std::string& root, const std::string& folder);

}  // namespace fhash
