#pragma once

#include "compare/tally.hpp"
#include "pipeline/executor.hpp"
#include "sign/trust.hpp"

namespace fhash {

struct UpdateRequest {
    std::string manifest;
    std::string root;  // instead of the recorded one, which stays recorded
    std::vector<std::string> accept;
    bool add_only = false;
    std::optional<std::uint64_t> max_delete;
    bool keeps_history = true;
    Trust trust;
    std::optional<SecretKey> key;
    bool dry_run = false;
};

struct UpdateResult {
    std::string root;
    std::uint64_t generation = 0;  // the new one
    /// Differences that are left, beside corrupt files.
    std::uint64_t refused = 0;
};

/// Brings a manifest up to date, reading only what may have changed. The verdicts say what it did.
/// `result` is filled in as far as the update gets.
void update(Executor& executor, UpdateRequest request, Tally& tally, UpdateResult& result);

}  // namespace fhash
