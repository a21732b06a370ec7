#pragma once

#include "fs/output.hpp"
#include "fs/spool.hpp"
#include "lists/mhl_folder_hash.hpp"
#include "lists/mhl_history.hpp"
#include "sign/keys.hpp"

namespace fhash {

/// What all the manifests of one run say of it.
struct MhlCreator {
    /// "in-place", or "transfer" for a copy.
    std::string process = "in-place";
    std::string tool_version;
    Timestamp time = creation_time();
};

/// The next manifest of one `ascmhl` folder. Nothing is written before commit().
class MhlGeneration {
public:
    /// `root` is the outermost folder.
    MhlGeneration(const std::string& root, MhlChain chain, const MhlCreator& creator,
                  Scratch& scratch);

    /// Relative to the outermost, like all the paths that it is given.
    const std::string& folder() const { return chain_.folder; }

    /// The action of each digest is "original" unless the file is `expected`, and else "verified"
    /// or "failed". Once one has failed, those by new algorithms are left out.
    void add_file(const Entry& file, const Listed* expected);
    void add_folder(const Entry& entry, const MhlFolderDigests& digests);
    void add_reference(const MhlLink& manifest);

    /// Writes the manifest and then the chain. Throws if that has changed since it was read.
    MhlLink commit(const std::optional<SecretKey>& key, const Notify& notify);

private:
    std::string path_element(const Entry& entry) const;
    std::string inner(const std::string& path) const;
    void expect_no_newer_generation() const;
    void write_manifest(Output& output) const;

    std::string manifests_;  // the ascmhl folder
    MhlChain chain_;
    const MhlCreator& creator_;
    std::string date_;
    Spool<std::string> records_;
    std::string root_hash_;
    std::string references_;
};

}  // namespace fhash
