#pragma once

#include "compare/verdict.hpp"
#include "entry/share.hpp"
#include "entry/source.hpp"
#include "pipeline/executor.hpp"
#include "sign/keys.hpp"

namespace fhash {

struct CopyRequest {
    std::string source;
    std::vector<std::string> targets;
    /// These two are for a target that has no manifest yet, and else follow the source's.
    AlgorithmList algorithms;
    std::optional<ParityShare> parity;
    /// If set, the targets' manifests will be signed with its secret key.
    std::optional<PublicKey> key;
    /// They will get an ASC MHL generation.
    bool wants_mhl = false;
    bool assume_separate = false;
    /// Gets what the source's own manifest, bag or MHL history has against one of its files.
    VerdictSink on_finding;
};

/// What has become of one target.
struct CopyOutcome {
    std::string folder;
    std::uint64_t copied = 0;
    std::uint64_t already_there = 0;
    /// Something else has the name.
    std::uint64_t different = 0;
    std::uint64_t failed = 0;
    /// Symbolic links and special files that it cannot hold. Each is an error, but no run could
    /// add them, so what is there is recorded.
    std::uint64_t left_out = 0;
    bool was_given_up = false;

    /// For its manifest, which the caller makes or updates.
    bool has_manifest = false;
    AlgorithmList algorithms;
    ParityShare parity;
    KnownContent proven;
    /// Whether the source has this path. Safe from any thread.
    std::function<bool(std::string_view path)> is_copied;

    bool is_whole() const { return different + failed == 0 && !was_given_up; }
};

struct CopyResult {
    std::uint64_t files = 0;
    std::uint64_t bytes = 0;
    /// Files of the source that are corrupt or missing by its record, or have changed meanwhile.
    std::uint64_t findings = 0;
    std::uint64_t unreadable = 0;
    /// The source's manifest has a folder, with its history or the like, which is not copied.
    bool leaves_manifest_folder = false;
    std::vector<CopyOutcome> targets;
};

/// Copies a tree into each target from one read. A file gets its name only once it has been read
/// back from the disk. What goes wrong with one file or target is reported, and the rest goes on.
CopyResult copy_tree(Executor& executor, const CopyRequest& request);

}  // namespace fhash
