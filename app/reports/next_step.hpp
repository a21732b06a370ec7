// The one command to run after a finding. It never records what may be damage, and never repairs
// what may be an intruder's work.
#pragma once

#include "app/terminal/summary.hpp"
#include "compare/verdict.hpp"

namespace fhash::app {

/// What a verdict calls for. The last is the most urgent.
enum class Finding : std::uint8_t {
    none,
    /// Added, moved, or new metadata.
    change,
    edit,
    damaged_parity,
    missing,
    unreadable,
    held_new_file,
    held_edit,
    /// The file matches its record, but was already corrupt when that was made.
    recorded_corruption,
    beyond_parity,
    corruption,
    damaged_manifest,
};

Finding finding_of(const Verdict& verdict);

/// A manifest and the tree that was compared with it, as far as the next command depends on them.
struct CheckedTree {
    // As the user gave them; "" if not.
    std::string manifest;
    std::string other_root;
    std::string pubkey;
    std::vector<std::string> only;
    /// Of a scrub.
    std::string state;

    std::string root;
    /// Another copy of the tree, if one is known.
    std::string copy;
    /// The manifest was recorded from another folder.
    bool is_copy = false;
    /// The tree may have findings that this run has not shown.
    bool is_partial = false;
    bool is_signed = false;
    /// It is watched for intrusion, and not only for decay.
    bool is_system = false;
    bool has_parity = false;

    /// "fhash SUBCOMMAND MANIFEST", with its --root and --pubkey.
    ShellCommand command(std::string_view subcommand) const;
};

/// Fills in what the manifest says of itself. Nothing if it is a shard, or cannot be opened again.
std::optional<CheckedTree> with_manifest_facts(CheckedTree tree);

/// `path` is that of the first such finding.
NextStep next_step(Finding finding, const std::string& path, const CheckedTree& tree);

}  // namespace fhash::app
