#pragma once

#include "manifest/manifest_reader.hpp"
#include "ops/comparison.hpp"
#include "walk/tree_source.hpp"

namespace fhash {

/// A manifest, ready to be held against its tree.
struct ManifestCheck {
    Input& input;
    Header header;
    /// A real path.
    std::string root;
    OwnFiles own_files;
    /// Beside the manifest's own shard.
    Selection selection;

    Comparison::Options options() const {
        return {.algorithms = header.algorithms, .rule = {.xattrs = header.scope.xattrs}};
    }
    /// Joins the manifest, which `manifest` has not begun to read, with a walk of the tree. False
    /// if the comparison was stopped.
    bool compare(Comparison& comparison, ManifestReader& manifest, Executor& executor,
                 const Notify& notify) const;
};

}  // namespace fhash
