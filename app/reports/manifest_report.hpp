#pragma once

#include "app/terminal/console.hpp"
#include "baseline/inspect.hpp"

namespace fhash::app {

std::string manifest_as_json(const ManifestFacts& facts);
std::string manifest_as_text(const ManifestFacts& facts, const Console& console);

}  // namespace fhash::app
