#pragma once

#include "entry/glob.hpp"
#include "entry/selection.hpp"
#include "walk/exclude_hints.hpp"
#include "walk/excluded_paths.hpp"
#include "walk/own_files.hpp"

namespace fhash {

/// What to walk, and how.
struct Tree {
    /// With a root, which is a real path, the scope's paths are merged into one sorted walk that
    /// describes everything. Without, they are operands as the user typed them: they are walked in
    /// their order, and only files, streams and errors are given.
    std::string root;
    Scope scope;
    OwnFiles own_files;
    Selection selection;
    /// The root is not the recorded one, so no link may lead out of it.
    bool is_copy = false;
    /// A followed operand is read whatever it is, and not only if it is a disk.
    bool reads_pipes = false;
    /// The operand "-" is standard input.
    bool reads_standard_input = false;
    /// The patterns are the user's own, and may have been misunderstood.
    bool checks_excludes = false;
    /// What is not there is given as Access::gone, with its error.
    bool reports_absence = false;
    /// Optional, on any thread: for Entry::is_packaged.
    std::function<bool(std::string_view path)> is_packaged;
};

/// A Tree as the walk's tasks share it.
struct WalkRules : Tree {
    explicit WalkRules(Tree tree)
        : Tree(std::move(tree)),
          prefix(root.empty() || root.ends_with('/') ? root : root + '/'),
          excludes(scope.walk.excludes) {}

    /// The path of the entry for a place on disk.
    std::string_view relative(std::string_view place) const {
        return !prefix.empty() && place.size() <= prefix.size() ? "." : place.substr(prefix.size());
    }

    std::string prefix;  // the root and a slash, if there is one
    GlobList excludes;
    ExcludeHints hints{excludes};
    ExcludedPlaces excluded_places{scope.walk.excluded_paths, scope.paths};
};

}  // namespace fhash
