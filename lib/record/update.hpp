#pragma once

#include "baseline/provenance.hpp"
#include "entry/rules.hpp"
#include "entry/share.hpp"
#include "pipeline/executor.hpp"
#include "record/scope_change.hpp"
#include "sign/trust.hpp"

namespace fhash {

struct UpdateRequest {
    std::string manifest;
    std::string root;  // instead of the recorded one, which stays recorded
    /// If not "", the next generation goes there, unsigned.
    std::string output;

    // At most one of these is given, except that accept_since goes with accepts_packages.
    std::vector<std::string> accept;
    std::string accept_from;
    std::string accept_since;
    bool accepts_packages = false;
    std::function<bool(std::string_view path)> accepts_copied;
    bool add_only = false;
    ScopeRequest scope;

    std::optional<std::uint64_t> max_delete;
    /// In place of the recorded one.
    std::optional<ParityShare> parity;
    /// Beside the recorded ones. If any is new, every file is read.
    AlgorithmList algorithms;
    bool resumes = false;
    bool trusts_moves = false;
    bool keeps_history = true;
    /// Optional.
    KnownContent known_content;
    Trust trust;
    std::optional<SecretKey> key;
    bool dry_run = false;
};

struct UpdateResult {
    std::string root;
    std::uint64_t generation = 0;  // of what is there now, or would be
    /// There was something to record.
    bool changed = false;
    /// Differences that are left, beside corrupt files; and those of them that could be damage, or
    /// are copied files.
    std::uint64_t refused = 0;
    std::uint64_t held = 0;
    /// Accepted by dpkg's database, or for the time at which they were made.
    std::uint64_t explained = 0;
    Provenance provenance;
    /// It is a signed manifest with rules, and no option said what to accept.
    bool accepts_nothing = false;
};

/// Brings a manifest up to date, reading only what may have changed. The verdicts say what it did.
/// `result` is filled in as far as the update gets.
void update(Executor& executor, UpdateRequest request, Tally& tally, UpdateResult& result);

/// About how much the update will read, from a walk of its own on this thread. 0 if that cannot be
/// told, or once `goes_on` says no.
std::uint64_t bytes_to_update(const UpdateRequest& request, const std::function<bool()>& goes_on);

}  // namespace fhash
