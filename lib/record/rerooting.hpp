// Scopes under another root, for manifests that are split or merged.
#pragma once

#include <optional>

#include "entry/scope.hpp"

namespace fhash {

/// What lay in the folder `from` below the old root lies in `to` below the new one.
struct Rerooting {
    std::string from = ".";
    std::string to = ".";

    /// Nothing if the path is outside `from`.
    std::optional<std::string> apply(std::string_view path) const;
};

/// The scope that walks `folder` as `whole` did, with that folder as the root.
Scope scope_within(const Scope& whole, const std::string& folder);

struct PlacedScope {
    /// Of its manifest, for messages.
    std::string name;
    Scope scope;
    /// Its root, below the new one.
    std::string folder;
};

/// The scope that walks each part as that was walked. Throws if they overlap, or no scope can.
Scope merged_scope(const std::vector<PlacedScope>& parts);

}  // namespace fhash
