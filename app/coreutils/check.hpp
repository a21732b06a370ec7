#pragma once

#include "app/coreutils/gnu_output.hpp"
#include "app/coreutils/invocation.hpp"

namespace fhash::coreutils {

/// --check. The files of all the lists share the lanes.
void check_lists(const Invocation& invocation, GnuOutput& out);

}  // namespace fhash::coreutils
