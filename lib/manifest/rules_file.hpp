#pragma once

#include "entry/rules.hpp"

namespace fhash {

/// Throws a Failure that names the line of a bad rule.
Rules read_rules(const std::string& path);

}  // namespace fhash
