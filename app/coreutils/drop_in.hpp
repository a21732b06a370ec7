// fhash under the name of one of GNU's checksum programs, as fhash-coreutils(7) describes.
#pragma once

#include <string_view>

#include "hash/algorithm.hpp"

namespace fhash::coreutils {

/// The algorithm of a program such as "/usr/libexec/fhash/md5sum"; null if we do not imitate it.
const Algorithm* algorithm_of_program(std::string_view path);

/// That program's main(). Returns its exit code.
int run(const Algorithm& algorithm, int argc, char** argv);

}  // namespace fhash::coreutils
