// What a file's place says about it: that it may be about to go, or that something needs it where
// it is. These are guesses from names, so they only ever refuse.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fs/listing.hpp"
#include "fs/resolver.hpp"

namespace fhash {

enum class Place : std::uint8_t {
    ordinary,
    // Transient: what lies there does not count as a copy.
    trash,
    snapshot,
    moved_copies,
    /// Only beside a copy on a disk, so Places never gives it.
    memory,
    fhash_data,
    // Part of a whole, which breaks if the file is taken out.
    hidden_folder,
    bundle,
    repository,
    bag,
    sequence,
    manifest,
    settings,
    sidecar,
    needs_sidecar,
    link_target,
};

/// The file that `dedup --apply move` leaves at the top of its --to folder.
inline constexpr std::string_view moved_copies_marker = ".fhash-moved";

constexpr bool is_transient(Place place) {
    return place != Place::ordinary && place <= Place::fhash_data;
}

/// For messages: "in a trash", "the target of a symbolic link".
std::string_view describe(Place place);

/// Takes the real, absolute paths of files. Where they do not exist, it goes by their names alone.
/// Where they cannot be examined, it throws a Failure. Quickest in the order of a walk. For one
/// thread.
class Places {
public:
    /// Why the file can neither count as a copy nor be the one that stays; else Place::ordinary.
    Place transient(std::string_view file);
    /// Also where it is transient for another reason, as in a trash.
    bool is_fhash_data(std::string_view file);

    /// The outermost folder above `path` that is a whole; else Place::ordinary. The folder `named`
    /// and those above it do not count: the user has asked for them.
    Place whole_above(std::string_view path, std::string_view named);
    /// That, or else what the file is by its neighbours: part of a sequence, a manifest, or its
    /// folder's settings.
    Place whole(std::string_view file, std::string_view named);

    /// The names beside `file` whose sidecar it is.
    std::vector<std::string> main_files(std::string_view file);
    /// The names beside `file` without which it is incomplete, such as a photo editor's changes.
    std::vector<std::string> needed_sidecars(std::string_view file);

    bool exists(const std::string& path) { return type_of(path).has_value(); }

private:
    struct Level {
        std::size_t size;  // of its path, a prefix of `folder_`
        // These two by itself, or by a folder above it.
        Place transient = Place::ordinary;  // other than as fhash's data
        bool is_fhash_data = false;
        std::optional<Place> whole = {};
        std::optional<Listing> listing = {};
    };

    void enter(std::string_view folder);
    Place by_table(std::string_view folder, bool transient);
    bool is_beside_manifest(std::string_view path);
    bool is_in_sequence(std::string_view file);
    std::vector<std::string> names_with_stem(std::string_view file, std::string_view stem);
    std::optional<FileType> type_of(const std::string& path);

    std::string folder_ = "/";
    std::vector<Level> levels_{{.size = 1, .whole = Place::ordinary}};
    Resolver resolver_;
};

}  // namespace fhash
