#pragma once

#include "baseline/manifest_check.hpp"
#include "baseline/scrub_state.hpp"

namespace fhash {

/// A new mtime makes update take rot for an edit. So what a scrub has found corrupt is judged by
/// the digest that it should have, until `update --accept` names it.
class KnownRot {
public:
    KnownRot() = default;
    /// It follows the files through the manifest's history.
    KnownRot(const ScrubState& state, const ManifestCheck& check);

    const std::map<std::string, ScrubState::Seen>& files() const { return files_; }
    /// Whether the record holds another digest than the good one.
    bool overrules(const Entry& recorded) const;
    /// For Comparison::Options.
    void amend(Entry& recorded) const;

private:
    std::map<std::string, ScrubState::Seen> files_;
};

}  // namespace fhash
