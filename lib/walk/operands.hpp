#pragma once

#include <string>
#include <vector>

#include "base/notice.hpp"
#include "entry/scope.hpp"

namespace fhash {

/// Expresses real operands as `scope`'s paths below `named_root` or, if that is "", the deepest
/// folder that holds them all, and returns that folder. An operand that cannot be found is reported
/// and left out. One that lies within another stays, since that one's walk may not reach it: think
/// of -x / /boot.
std::string place_operands(const std::vector<std::string>& given, const std::string& named_root,
                           Scope& scope, const Notify& notify);

}  // namespace fhash
