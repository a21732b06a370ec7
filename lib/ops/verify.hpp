#pragma once

#include <set>

#include "ops/scrub.hpp"
#include "sign/trust.hpp"

namespace fhash {

struct VerifyRequest {
    /// Any mix of manifests, lists and bags; "-" is standard input.
    std::vector<std::string> inputs;
    std::string root;                      // instead of the inputs' own
    const Algorithm* algorithm = nullptr;  // for lists that do not say
    Trust trust;
    Shard shard;
    std::vector<std::string> only;
    /// If set, the one manifest is scrubbed.
    std::string state;
    std::optional<Seconds> time_limit;

    /// Called before the files of a manifest are read, or with null before those of lists.
    std::function<void(const ManifestCheck*)> on_start;
};

struct VerifyResult {
    /// Those that were checked.
    std::set<std::string> folders;
    std::optional<ScrubCoverage> scrub;
    bool untrusted = false;
};

/// An input that cannot be used or trusted is reported as an error, and the next is checked.
VerifyResult verify(Executor& executor, const VerifyRequest& request, Tally& tally);

}  // namespace fhash
