#pragma once

#include "app/coreutils/invocation.hpp"
#include "app/coreutils/voice.hpp"

namespace fhash::coreutils {

/// --check. The files of all the lists share the lanes.
void check_lists(const Invocation& invocation, Voice& voice);

}  // namespace fhash::coreutils
