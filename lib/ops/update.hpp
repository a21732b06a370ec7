#pragma once

#include "compare/tally.hpp"
#include "pipeline/executor.hpp"
#include "sign/trust.hpp"

namespace fhash {

struct UpdateRequest {
    std::string manifest;
    std::string root;  // instead of the recorded one, which stays recorded
    std::vector<std::string> accept;
    Trust trust;
    std::optional<SecretKey> key;
    bool dry_run = false;
};

struct UpdateResult {
    std::string root;
    std::uint64_t generation;  // the new one
};

/// Brings a manifest up to date, reading only what may have changed. The verdicts say what it did.
UpdateResult update(Executor& executor, UpdateRequest request, Tally& tally);

}  // namespace fhash
