#pragma once

#include "source/operand.hpp"
#include "verify/verify.hpp"

namespace fhash {

/// For `verify` with several roots: reports an error if a file that `operand` names is not a
/// separate copy in each of them. Absent roots and files are left to the check itself.
void expect_separate_roots(const VerifyRequest& request, Operand& operand, const Notify& notify);

}  // namespace fhash
