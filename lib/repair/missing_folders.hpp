#pragma once

#include <map>

#include "entry/source.hpp"

namespace fhash::repair {

/// Makes the folders that a restore needs. They get their modes last, as one may close a folder.
class MissingFolders {
public:
    MissingFolders(EntrySource& records, std::string root, bool dry_run)
        : records_(records), root_(std::move(root)), dry_run_(dry_run) {}

    /// The record of the folder that `path` is to lie in, if that has to be restored first. Throws
    /// if it cannot be.
    std::optional<Entry> missing_parent(const std::string& path);
    /// If it `exists`, an interrupted run has made it.
    void restore(const Entry& recorded, bool exists);
    /// All that have been restored, the innermost first.
    const auto& restored() const { return restored_; }

private:
    EntrySource& records_;
    std::string root_;
    bool dry_run_;
    std::map<std::string, Entry, std::greater<>> restored_;
    std::optional<std::map<std::string, Entry>> absent_;  // is looked for when first needed
};

}  // namespace fhash::repair
