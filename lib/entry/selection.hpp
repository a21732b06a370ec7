#pragma once

#include <optional>

#include "entry/entry.hpp"
#include "entry/scope.hpp"

namespace fhash {

/// Which of its entries a source gives. A tree does not even look at the others.
struct Selection {
    /// If set: these paths, sorted, and with `recursive` all that is below them.
    std::optional<std::vector<std::string>> paths;
    bool recursive = true;
    /// Only order keys beyond this one.
    std::string after;
    /// An entry must be in each.
    std::vector<Shard> shards;
    /// Regular files, and whatever has an error.
    bool files_only = false;
    /// Also any folder that cannot be read and could hide something that is selected.
    bool unreadable_folders = false;

    bool holds(const Entry& entry) const;
    bool is_in_shards(std::string_view path) const;
    /// Whether `paths` has the path.
    bool covers(std::string_view path) const;
    /// Whether the path, or anything below it, may be selected by `paths` and `after`.
    bool reaches(std::string_view path, bool is_folder) const;
    /// For a folder that only leads to selected paths: the names in it that do.
    std::optional<std::vector<std::string>> names_within(std::string_view folder) const;

    bool restricts_paths() const { return paths || !after.empty(); }
};

}  // namespace fhash
