#pragma once

#include <set>

#include "baseline/scrub_state.hpp"
#include "manifest/header.hpp"
#include "pipeline/executor.hpp"
#include "sign/trust.hpp"

namespace fhash {

/// What a manifest, its signature and a scrub's state say, without a look at the tree.
struct ManifestFacts {
    struct Amount {
        std::uint64_t files = 0;
        std::uint64_t bytes = 0;
    };

    Header header;
    /// Absolute, where that can be told.
    std::string root;
    /// The key's id; "" if there is no signature.
    std::string signer;
    bool is_signature_checked = false;
    std::uint64_t entries = 0;
    Amount recorded;
    std::set<std::string> corrupt;
    std::set<std::string> held;

    std::optional<ScrubState> state;
    /// Of the state's shard: all, and what this pass has been through.
    Amount to_scrub;
    Amount scrubbed;
};

/// With no `state`, the one in the manifest's folder is shown, if there is one.
ManifestFacts inspect(Executor& executor, const std::string& manifest, std::string state,
                      const Trust& trust);

}  // namespace fhash
