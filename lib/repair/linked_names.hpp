// Hard links stay linked.
#pragma once

#include <map>

#include "repair/copies.hpp"
#include "repair/verdict_spool.hpp"

namespace fhash::repair {

/// Which names in a tree are to get a mended file: the hard links that are recorded with its
/// content, and new ones to a file that has rotted. Any other may be right as it is.
class LinkedNames {
public:
    LinkedNames() = default;
    /// No new name in the folders that are `off_limits` is taken.
    LinkedNames(const TreeCheck& check, EntrySource& records, const VerdictSpool& damaged,
                const std::vector<std::string>& off_limits);

    /// For a file that exists. No two of them lead to the same place.
    std::vector<Location> of(const Entry& found, const Checksums& recorded, bool is_rot) const;

private:
    struct Name {
        Location location;
        FileId file;
        Checksums recorded;
    };

    std::map<std::string, Name> by_path_;
    std::multimap<FileId, const Name*> by_file_;
};

/// A manifest does not say which names were one file, but a copy that has kept the links does.
class LinksInCopies {
public:
    /// Of the records with a content that `copies` wants.
    LinksInCopies(EntrySource& records, const Copies& copies);

    /// Makes the missing file a hard link of an intact one below `root`, if it is so in a copy.
    bool restore(const Entry& recorded, const std::string& root, ReadContext& context) const;

private:
    std::vector<FileId> linked_files_at(const std::string& path) const;

    const Copies& copies_;
    EntrySpool names_{mib};
    std::multimap<FileId, EntrySpool::Handle> by_file_;
};

/// The same for all that lead to one name through symbolic links.
std::string place_key(const Location& location);
bool lies_in_any(const Location& name, const std::vector<std::string>& folders);

}  // namespace fhash::repair
