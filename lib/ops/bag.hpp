#pragma once

#include "ops/list_verifier.hpp"
#include "sign/trust.hpp"

namespace fhash {

/// Checks the files in `root` against every manifest of the BagIt bag in the folder `bag`, and
/// looks for payload that none lists. What makes the bag invalid is reported as an error.
void verify_bag(ListVerifier& verifier, const std::string& bag, const std::string& root,
                const Trust& trust);

}  // namespace fhash
