#pragma once

#include <string>

#include "fs/fd.hpp"

namespace fhash {

/// Keeps other runs from replacing the regular file at `path` while the result is open. Throws a
/// Failure if one is at work. A file that does not exist yet has nothing to lose, and no lock.
Fd lock_for_replacing(const std::string& path);

}  // namespace fhash
