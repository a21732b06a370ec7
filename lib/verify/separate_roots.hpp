#pragma once

#include "verify/verify.hpp"

namespace fhash {

/// For `verify` with several roots: reports an error if a file that `input` names is not a separate
/// copy in each of them. `input` is the manifest or list at `path`, or null if that is a bag.
/// Absent roots and files are left to the check itself.
void expect_separate_roots(const VerifyRequest& request, Input* input, const std::string& path,
                           const Notify& notify);

}  // namespace fhash
