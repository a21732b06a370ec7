// MANIFEST.fhash/: the one place that names what is stored with a manifest. See fhash-baseline(5).
#pragma once

#include "walk/own_files.hpp"

namespace fhash {

class BaselineFolder {
public:
    enum class Part { history, parity, damaged, damage, state, journal };

    /// `manifest` need not exist, and may be a link. With "", as for a pipe, all paths are "".
    explicit BaselineFolder(const std::string& manifest);

    const std::string& manifest() const { return manifest_; }
    const std::string& path() const { return path_; }
    /// Where the part is or would be. Until migrate(), that may be beside the manifest.
    std::string operator[](Part part) const;
    /// The history file of version 1, wherever it is; "" if there is none.
    std::string first_history() const;
    /// What lies beside the manifest still.
    std::vector<std::string> unmigrated() const;

    // Any failure of these throws.
    /// Makes the folder, if it is not there, and gives it the manifest's owner and readers.
    void create() const;
    /// The same, and then the part, which is a folder.
    void create(Part part) const;
    /// Gives what root has made in it to the folder's owner.
    void hand_over(const std::string& path) const;
    /// Moves in what lies beside the manifest, each part by one rename. Hold the manifest's lock.
    void migrate() const;
    void remove_if_empty() const;

    /// With the manifest and its signature.
    void leave_out_of(OwnFiles& own_files) const;

private:
    /// "" unless the part lies there, and not yet in the folder.
    std::string beside_manifest(Part part) const;
    std::string inside(Part part) const;
    std::string migrated_history() const;

    std::string manifest_;
    std::string path_;
};

/// The manifest that an operand stands for: the manifest.json in a folder, or else the operand.
std::string manifest_meant_by(const std::string& operand);

}  // namespace fhash
