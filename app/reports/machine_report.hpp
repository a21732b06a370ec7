// This CPU's features, the algorithms and their kernels.
#pragma once

#include "app/terminal/console.hpp"

namespace fhash::app {

std::string machine_as_json();
std::string machine_as_text(const Console& console);

}  // namespace fhash::app
