#pragma once

#include "copy/source_records.hpp"
#include "walk/fingerprint.hpp"

namespace fhash::copy {

/// What is to be copied.
class SourceTree {
public:
    /// Walks it. Throws unless it is a folder with a file in it, and its records can be used.
    SourceTree(Executor& executor, const std::string& folder);

    const std::string& root() const { return root_; }
    /// With their metadata, in path order. A file with a `target` is a hard link to an earlier one.
    const EntryList& entries() const { return entries_; }
    /// Null if it has no manifest.
    const Header* header() const;
    SourceRecords& records() { return records_; }

    bool has_manifest_folder() const;
    /// How many temporary files of fhash it has, which are reported and not copied.
    std::uint64_t leftovers() const { return leftovers_; }
    /// The text_key() of each path, sorted.
    std::vector<std::uint64_t> take_path_keys();
    /// Whether a second walk finds another file, or a written one.
    bool has_changed();

private:
    void expect_free_names(const std::string& folder) const;
    Tree tree() const;
    void walk(const std::function<void(Entry&, FileId)>& visit);

    Executor& executor_;
    std::string root_;
    SourceRecords records_;
    OwnFiles own_files_;
    EntryList entries_;
    std::vector<std::uint64_t> path_keys_;
    std::uint64_t leftovers_ = 0;
    Fingerprint fingerprint_;
};

}  // namespace fhash::copy
