#pragma once

#include <deque>
#include <map>

#include "baseline/tree_check.hpp"

namespace fhash {

/// Which names in a tree are to get a mended file: the hard links that are recorded with its
/// content, and new ones to a file that has rotted. Any other may be right as it is.
class LinkedNames {
public:
    LinkedNames() = default;
    /// No new name in the folders that are `off_limits` is taken.
    LinkedNames(const TreeCheck& check, const std::deque<Verdict>& damaged,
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

/// The same for all that lead to one name through symbolic links.
std::string place_key(const Location& location);

}  // namespace fhash
