// MANIFEST.fhash/: the one place that names what is stored with a manifest. See fhash-baseline(5).
#pragma once

#include "fs/output.hpp"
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
    /// The folder that has the history, the parity and the damage record. A draft,
    /// MANIFEST.unsigned, is to take the place of MANIFEST, so it adds to that one's.
    BaselineFolder shared() const;
    bool is_of_draft() const { return shared().manifest_ != manifest_; }
    /// Where this manifest's draft is or would be.
    std::string draft() const;
    /// The history file of version 1, wherever it is; "" if there is none.
    std::string first_history() const;
    /// The name that a file of the history stands in for, while it is written.
    std::string next_history() const;
    /// What lies beside the manifest still.
    std::vector<std::string> unmigrated() const;

    // Any failure of these throws.
    /// Makes the folder, if it is not there, and gives it the manifest's owner and readers.
    void create() const;
    /// The same, and then the part, which is a folder.
    void create(Part part) const;
    /// Only for who may write the manifest: a folder of another's would lock its owner out.
    void create_as_reader() const;
    /// Syncs a file that has been written in it, and gives that the folder's owner and readers.
    void hand_over(Output& file) const;
    /// Moves in what lies beside the manifest, each part by one rename, where that is allowed. Hold
    /// the manifest's lock.
    void migrate() const;
    void remove_if_empty() const;

    /// With the manifest and its signature.
    void leave_out_of(OwnFiles& own_files) const;

private:
    /// "" unless the part lies there, and not yet in the folder.
    std::string beside_manifest(Part part) const;
    std::string inside(Part part) const;
    std::string own(Part part) const;
    std::string migrated_history() const;
    void expect_safe_to_write() const;
    void share(const Fd& inner, unsigned mode) const;

    std::string manifest_;
    std::string path_;
};

/// The name of the folder of the manifest at `manifest`, and that of a part in it. Neither looks at
/// a disk.
std::string folder_name_for(std::string_view manifest);
std::string part_name_for(std::string_view manifest, BaselineFolder::Part part);
/// All that a manifest at this path, of any release, may have beside it; and the path itself.
std::vector<std::string> names_reserved_by(const std::string& manifest);

/// The manifest that an operand stands for: the manifest.json in a folder, or else the operand.
std::string manifest_meant_by(const std::string& operand);

}  // namespace fhash
