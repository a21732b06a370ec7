#include "walk/places.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "base/path.hpp"
#include "base/text.hpp"
#include "fs/output.hpp"
#include "fs/subvolume.hpp"

namespace fhash {
namespace {

/// Patterns are separated by "|" and match in any letter case, each against as many trailing parts
/// of a path as it has.
struct PlaceRow {
    Place place;
    std::string_view description;
    std::string_view folders = {};
    /// A folder that holds one of these is such a place, whatever its name.
    std::string_view markers = {};
    std::string_view files = {};
};

// In the order of Place.
constexpr std::array<PlaceRow, 16> place_table{{
    {Place::ordinary, "an ordinary file"},
    {.place = Place::trash,
     .description = "in a trash",
     .folders = ".Trash|.Trash-*|.Trashes|Trash/files|Trash/info|Trash/expunged|$RECYCLE.BIN|"
                "RECYCLER|#recycle|@Recycle|.recycle|.dtrash|.stversions|.dropbox.cache|"
                "files_trashbin|Network Trash Folder",
     .files = ".trashed-*"},
    {.place = Place::snapshot,
     .description = "in a snapshot",
     .folders = ".snapshot|.snapshots|.snap|.zfs|#snapshot|@snapshots|@Recently-Snapshot|@GMT-*|"
                "~snapshot|timeshift/snapshots*|timeshift-btrfs|Backups.backupdb"},
    {.place = Place::moved_copies,
     .description = "in the --to folder of an earlier dedup, marked by .fhash-moved",
     .markers = moved_copies_marker},
    {Place::memory, "in memory, on tmpfs or ramfs"},
    {.place = Place::fhash_data, .description = "among fhash's own files", .folders = "*.fhash"},
    {.place = Place::hidden_folder, .description = "in a hidden folder", .folders = ".*"},
    {.place = Place::bundle,
     .description = "in a bundle",
     .folders = "*.app|*.bundle|*.framework|*.plugin|*.kext|*.pkg|*.xcodeproj|*.xcworkspace|*.rtfd|"
                "*.pages|*.numbers|*.key|*.scriv|*.band|*.logicx|*.fcpbundle|*.*library|*.lrdata|"
                "*.lrcat-data|*.cocatalog|*.sparsebundle|*.vmwarevm|*.pvm|*.utm|*.zarr|VIDEO_TS|"
                "BDMV|AVCHD|node_modules",
     .markers = "Contents/Info.plist|pyvenv.cfg|oci-layout"},
    {.place = Place::repository,
     .description = "in a repository",
     .folders = "?*.git",
     .markers = ".git|.hg|.svn|.jj|refs/heads"},
    {.place = Place::bag, .description = "in a bag", .markers = "bagit.txt|ascmhl"},
    {.place = Place::sequence,
     .description = "in a numbered sequence",
     .files = "*.[0-9][0-9][0-9]|*.[rz][0-9][0-9]|*.part[0-9]*.rar"},
    {.place = Place::manifest,
     .description = "a manifest, or in a folder that has one",
     .markers = "manifest.json"},
    {.place = Place::settings,
     .description = "a hidden file of settings",
     .files = ".*rc|.*profile|.bash_*|.*login|.*logout|.*conf|.*config|.*env|.git*|.ht*"},
    {.place = Place::sidecar,
     .description = "the sidecar of a file that stays",
     .files = "._?*|*.thm|*.lrv|*.json|*.xml|*.srt|*.vtt|*.ass|*.sub|*.idx|*.nfo|*.lrc|*.bai|*.tbi|"
              "*.md5|*.sha1|*.sha256|*.sig|*.asc|*.minisig"},
    {Place::needs_sidecar, "it needs a sidecar that stays"},
    {Place::link_target, "the target of a symbolic link"},
}};

/// The sidecars that their main file needs in turn: a picture's edits, a map's tables and position,
/// a disc's tracks, a model's materials.
constexpr std::string_view essential_sidecars =
    "*.xmp|*.aae|*.pp3|*.dop|*.on1|*.acr|*.shx|*.dbf|*.prj|*.cpg|*.tfw|*.jgw|*.cue|*.mtl";

/// What may lie beside MANIFEST. All but the first are from before they shared one folder.
constexpr std::array<std::string_view, 5> manifest_companions{".fhash", ".damaged", ".parity",
                                                              ".history", ".journal"};

/// Cameras number their pictures, but each stands alone: IMG_0001.JPG, PXL_20240101_120000.jpg.
constexpr std::string_view camera_pictures =
    "IMG[-_]*|VID[-_]*|MVI_*|PXL_*|DJI_*|GOPR*|G[HX][0-9][0-9]*|DSC*|_DSC*|_MG_*|PICT*|IMGP*|CIMG*|"
    "SAM_*|P[0-9][0-9A-C][0-9][0-9][0-9][0-9][0-9].*";

const PlaceRow& row_of(Place place) { return place_table[static_cast<std::size_t>(place)]; }

bool matches_any(std::string_view patterns, std::string_view path) {
    const std::string terminated(path);
    while (!patterns.empty()) {
        const std::string pattern(take_until(patterns, "|"));
        std::size_t begin = path.rfind('/');
        if (pattern.find('/') != pattern.npos && begin != 0 && begin != path.npos)
            begin = path.rfind('/', begin - 1);
        if (fnmatch(pattern.c_str(), &terminated[begin + 1], FNM_CASEFOLD | FNM_PATHNAME) == 0)
            return true;
    }
    return false;
}

bool is_sidecar_name(std::string_view name) {
    return matches_any(essential_sidecars, name) || matches_any(row_of(Place::sidecar).files, name);
}

std::string_view without_extension(std::string_view name) {
    return name.substr(0, name.rfind('.'));
}

}  // namespace

std::string_view describe(Place place) { return row_of(place).description; }

void Places::enter(std::string_view folder) {
    while (levels_.size() > 1 &&
           !is_within(folder, std::string_view(folder_).substr(0, levels_.back().size)))
        levels_.pop_back();
    folder_ = folder;
    while (levels_.back().size < folder.size()) {
        const std::string_view path = folder.substr(0, folder.find('/', levels_.back().size + 1));
        const Place place = is_beside_manifest(path) ? Place::fhash_data : by_table(path, true);
        Level level{path.size(), levels_.back().transient, levels_.back().is_fhash_data};
        if (place == Place::fhash_data) {
            level.is_fhash_data = true;
        } else if (level.transient == Place::ordinary) {
            level.transient =
                is_btrfs_snapshot(resolver_, std::string(path)) ? Place::snapshot : place;
        }
        levels_.push_back(std::move(level));
    }
}

std::optional<FileType> Places::type_of(const std::string& path) {
    const auto status = resolver_.status({path});
    if (status) return status->type;
    // These names are made up, and an offline record's may lie anywhere, so these answers mean that
    // there is no such file for us. Any other error may hide a marker.
    constexpr std::array no_such_file{ENOENT, ENOTDIR, ENAMETOOLONG, EINVAL, ELOOP, EACCES, ENODEV};
    if (std::ranges::count(no_such_file, status.error().code) == 0)
        throw Failure(path, status.error());
    return std::nullopt;
}

Place Places::by_table(std::string_view folder, bool transient) {
    for (const PlaceRow& row : place_table) {
        if (is_transient(row.place) != transient) continue;
        if (matches_any(row.folders, folder)) return row.place;
        for (std::string_view markers = row.markers; !markers.empty();) {
            if (exists(join_path(folder, take_until(markers, "|")))) return row.place;
        }
    }
    return Place::ordinary;
}

bool Places::is_beside_manifest(std::string_view path) {
    return std::any_of(manifest_companions.begin() + 1, manifest_companions.end(),
                       [&](std::string_view suffix) {
                           return path.ends_with(suffix) &&
                                  type_of(std::string(without_extension(path))) == FileType::file;
                       });
}

bool Places::is_fhash_data(std::string_view file) {
    enter(parent_path(file));
    const std::string_view name = base_name(file);
    return levels_.back().is_fhash_data || name == moved_copies_marker || is_temporary_name(name) ||
           is_beside_manifest(file);
}

Place Places::transient(std::string_view file) {
    enter(parent_path(file));
    if (levels_.back().transient != Place::ordinary) return levels_.back().transient;
    const std::string_view name = base_name(file);
    if (name.starts_with('.') && matches_any(row_of(Place::trash).files, name)) return Place::trash;
    return is_fhash_data(file) ? Place::fhash_data : Place::ordinary;
}

Place Places::whole_above(std::string_view path, std::string_view named) {
    enter(parent_path(path));
    Place found = Place::ordinary;
    for (Level& level : levels_) {
        const std::string_view folder = path.substr(0, level.size);
        if (is_within(named, folder)) continue;
        if (!level.whole) level.whole = by_table(folder, false);
        if (*level.whole != Place::ordinary) found = *level.whole;
        // An archive may hold anything, so what lies in it says more.
        if (found != Place::ordinary && found != Place::manifest) break;
    }
    return found;
}

Place Places::whole(std::string_view file, std::string_view named) {
    if (const Place above = whole_above(file, named); above != Place::ordinary) return above;
    for (const std::string_view suffix : manifest_companions) {
        if (exists(std::string(file).append(suffix))) return Place::manifest;
    }
    if (matches_any(row_of(Place::settings).files, file)) return Place::settings;
    return parent_path(file) != named && is_in_sequence(file) ? Place::sequence : Place::ordinary;
}

/// Its name ends in a number, which is one of three or more in a row.
bool Places::is_in_sequence(std::string_view file) {
    if (matches_any(row_of(Place::sequence).files, file)) return true;
    const std::size_t end =
        file.size() - base_name(file).size() + without_extension(base_name(file)).size();
    const std::size_t begin = file.find_last_not_of("0123456789", end - 1) + 1;
    const auto number = parse_number<std::uint64_t>(file.substr(begin, end - begin));
    if (!number || matches_any(camera_pictures, file)) return false;
    const auto has = [&](std::uint64_t other) {
        const auto with_width = [&](std::size_t width) {
            return exists(
                fmt::format("{}{:0{}}{}", file.substr(0, begin), other, width, file.substr(end)));
        };
        return with_width(end - begin) || with_width(1);
    };
    // "a 2.pdf", "a 3.pdf" and "a 4.pdf" are more likely copies, unless the count goes on.
    if (end - begin == 1) return has(9) && has(10) && has(11);
    const bool has_next = has(*number + 1);
    if (has_next && has(*number + 2)) return true;
    return has(*number - 1) && (has_next || has(*number - 2));
}

/// The other names in the file's folder that are `stem`, or `stem` and extensions.
std::vector<std::string> Places::names_with_stem(std::string_view file, std::string_view stem) {
    enter(parent_path(file));
    std::optional<Listing>& listed = levels_.back().listing;
    if (!listed) {
        const OpenFile folder = resolver_.open({folder_}, O_DIRECTORY).or_fail(folder_);
        listed = Listing::read(folder.fd.get()).or_fail(folder_);
    }
    const Listing& listing = *listed;
    std::vector<std::string> names;
    if (exists(join_path(folder_, stem))) names.emplace_back(stem);
    const std::string prefix = std::string(stem) + '.';
    for (std::size_t i = listing.count_through(prefix);
         i < listing.size() && listing[i].text.starts_with(prefix); ++i)
        names.emplace_back(listing[i].text);
    std::erase(names, base_name(file));
    return names;
}

std::vector<std::string> Places::main_files(std::string_view file) {
    const std::string_view name = base_name(file);
    if (!is_sidecar_name(name)) return {};
    // ._a.cr3 and a.cr3.xmp belong to a.cr3, and a.xmp to every a.*.
    const std::string_view exact =
        name.starts_with("._") ? name.substr(2) : without_extension(name);
    if (exact.empty()) return {};
    auto names = names_with_stem(file, exact);
    // a.en.srt belongs to a.mkv.
    const std::string_view stem = without_extension(exact);
    if (names.empty() && !stem.empty()) names = names_with_stem(file, stem);
    std::erase_if(
        names, [&](const std::string& other) { return other != exact && is_sidecar_name(other); });
    return names;
}

std::vector<std::string> Places::needed_sidecars(std::string_view file) {
    const std::string_view name = base_name(file);
    const std::string_view stem = without_extension(name);
    if (stem.empty() || is_sidecar_name(name)) return {};
    auto names = names_with_stem(file, stem);
    std::erase_if(names, [&](const std::string& other) {
        const std::string_view main = without_extension(other);
        return (main != stem && main != name) || !matches_any(essential_sidecars, other);
    });
    return names;
}

}  // namespace fhash
