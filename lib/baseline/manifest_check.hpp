#pragma once

#include "baseline/comparison.hpp"
#include "manifest/manifest_reader.hpp"
#include "walk/tree_source.hpp"

namespace fhash {

/// A manifest, ready to be held against its tree.
struct ManifestCheck {
    /// `manifest` reads `source`, which is the file at `path`. The root is `other_root`, unless
    /// that is "". Throws if it is not there.
    ManifestCheck(Input& source, const std::string& path, const ManifestReader& manifest,
                  const std::string& other_root);

    Input& input;
    Header header;
    std::string header_damage;
    /// A real path.
    std::string root;
    /// The user has named another root than the recorded one.
    bool is_copy = false;
    OwnFiles own_files;
    /// Beside the manifest's own shard.
    Selection selection;
    Rule rule;
    bool describes_new_files = false;
    const ParityCheck* parity = nullptr;
    decltype(Tree::is_packaged) is_packaged;

    Comparison::Options options() const;
    Tree tree(Selection selected) const;
    /// Joins the manifest, which `manifest` has not begun to read, with a walk of the tree. False
    /// if the comparison was stopped.
    bool compare(Comparison& comparison, ManifestReader& manifest, Executor& executor,
                 const Notify& notify) const;
    /// The root folder as it is now, if the manifest is to know that.
    std::optional<Entry> examine_top() const;
    /// The verdict on the root folder itself, unless all is well with it.
    std::optional<Verdict> judge_top() const;
    /// Every entry that can be read. False if that is not all.
    bool scan(Executor& executor, const std::function<void(const Entry&)>& visit) const;
};

/// The damaged versions that repair has kept, and the journal of an unfinished run. Nothing vouches
/// for them, so a check of a signed manifest does not leave them out. `manifest` may be "".
void leave_out_leftovers(const std::string& manifest, OwnFiles& own_files);

/// The rule that a manifest's scope implies.
Rule rule_of(const Scope& scope, bool content_only = false);
/// For Comparison::Options, where the files are below `root`.
decltype(Comparison::Options::has_only_grown) log_check(const std::string& root,
                                                        Timestamp recorded_at);

/// Whether the root folder's own mode and owner count. A copy's top folder belongs to whoever made
/// the copy, unless the manifest asks for exactness.
bool top_counts(const Header& header, bool is_copy);
/// The verdict on a root folder itself, unless all is well with it or it is not known.
std::optional<Verdict> judge_root(const Entry& recorded, const std::optional<Entry>& found,
                                  const Comparison::Options& options);

}  // namespace fhash
