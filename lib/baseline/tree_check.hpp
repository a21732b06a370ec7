#pragma once

#include "baseline/baseline.hpp"
#include "compare/comparison.hpp"
#include "walk/tree.hpp"

namespace fhash {

/// A baseline, ready to be held against a tree.
struct TreeCheck {
    /// The root is `other_root`, unless that is "". Throws if it is not there.
    TreeCheck(Baseline& opened, const std::string& other_root);

    Baseline& baseline;
    /// What is walked; at first, as recorded.
    Scope scope;
    /// A real path.
    std::string root;
    /// The user has named another root than the recorded one.
    bool is_copy = false;
    OwnFiles own_files;
    /// Beside the manifest's own shard.
    Selection selection;
    Rule rule;
    decltype(Tree::is_packaged) is_packaged;

    /// The damage that a scan with these finds is known to the baseline, but not yet saved.
    Comparison::Options options() const;
    Tree tree(Selection selected) const;
    /// Joins the records, which have not begun to be read, with a walk of the tree. False if the
    /// comparison was stopped.
    bool compare(Comparison& comparison, ManifestReader& records, const Notify& notify,
                 Comparison::Pass pass = {}) const;
    /// The root folder as it is now, if the manifest is to know that.
    std::optional<Entry> examine_top() const;
    /// The verdict on the root folder itself, unless all is well with it.
    std::optional<Verdict> judge_top() const;
    /// An absolute path as verdicts show it.
    std::string shown(const std::string& path) const;
};

/// The rule that a manifest's scope implies.
Rule rule_of(const Scope& scope, bool content_only = false);

/// Whether the root folder's own mode and owner count. A copy's top folder belongs to whoever made
/// the copy, unless the manifest asks for exactness.
bool top_counts(const Header& header, const std::string& root);
/// The verdict on a root folder itself, unless all is well with it or it is not known.
std::optional<Verdict> judge_root(const Entry& recorded, const std::optional<Entry>& found,
                                  const Rule& rule, const std::string& header_error);

}  // namespace fhash
