#pragma once

#include "compare/tally.hpp"
#include "entry/rules.hpp"
#include "entry/share.hpp"
#include "pipeline/executor.hpp"
#include "sign/trust.hpp"

namespace fhash {

struct ScopeChange {
    std::optional<Rules> rules;
    std::vector<std::string> excludes;
    std::vector<std::string> excluded_paths;
    std::vector<std::string> added;

    bool empty() const {
        return !rules && excludes.empty() && excluded_paths.empty() && added.empty();
    }
};

struct UpdateRequest {
    std::string manifest;
    std::string root;  // instead of the recorded one, which stays recorded
    /// If not "", the next generation goes there, unsigned.
    std::string output;

    // At most one of these five is given.
    std::vector<std::string> accept;
    std::string accept_from;
    bool accepts_packages = false;
    bool add_only = false;
    ScopeChange scope;

    std::optional<std::uint64_t> max_delete;
    /// In place of the recorded one.
    std::optional<ParityShare> parity;
    bool resumes = false;
    bool trusts_moves = false;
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

/// About how much the update will read, from a walk of its own on this thread. 0 if that cannot be
/// told, or once `goes_on` says no.
std::uint64_t bytes_to_update(const UpdateRequest& request, const std::function<bool()>& goes_on);

}  // namespace fhash
