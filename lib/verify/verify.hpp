#pragma once

#include <set>

#include "sign/trust.hpp"
#include "verify/scrub.hpp"

namespace fhash {

struct VerifyRequest {
    /// Any mix of manifests, lists and bags; "-" is standard input.
    std::vector<std::string> inputs;
    /// If not "", the one input is a file that is to have this digest.
    std::string expected;
    /// Instead of the inputs' own. Each is checked in turn.
    std::vector<std::string> roots;
    bool assume_separate = false;
    bool content_only = false;
    bool describes_new_files = false;
    const Algorithm* algorithm = nullptr;  // for lists that do not say
    std::string strip;                     // from the names of lists
    Trust trust;
    Shard shard;
    std::vector<std::string> only;
    /// If set, the one manifest is scrubbed.
    std::optional<ScrubRequest> scrub;

    /// Called before the files of a manifest are read, or with null before those of lists.
    std::function<void(const TreeCheck*)> on_start;
    /// Called before and after all is checked in one of several roots.
    std::function<void(const std::string& root, bool ended)> on_root;
};

struct VerifyResult {
    /// Those that were checked.
    std::set<std::string> folders;
    /// Of those that are stores: which of their files.
    std::set<std::string> parts;
    std::optional<ScrubCoverage> scrub;
    /// Of the last manifest.
    std::optional<std::uint64_t> generation;
    /// The inputs that have passed whatever was demanded of their signature and generation.
    std::size_t inputs_trusted = 0;
    bool untrusted = false;
    bool has_parity = false;
};

/// An input that cannot be used or trusted is reported as an error, and the next is checked.
VerifyResult verify(Executor& executor, const VerifyRequest& request, Tally& tally);

}  // namespace fhash
