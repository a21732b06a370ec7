#include "dedup/folders.hpp"

#include <fcntl.h>

#include <set>
#include <unordered_map>

#include "base/path.hpp"
#include "dedup/keeper.hpp"
#include "dedup/manifests.hpp"
#include "dedup/separation.hpp"
#include "fs/listing.hpp"
#include "walk/tree_source.hpp"

namespace fhash::dedup {
namespace {

/// The inventory may have this path from another manifest.
bool is_recorded_as(const Entry& entry, const File& file) {
    const Checksum* const checksum = entry.checksums.find(sha256());
    return checksum != nullptr && !entry.corrupt && packed(checksum->digest) == file.recorded;
}

class FolderSurvey {
public:
    FolderSurvey(Inventory& inventory, const FileSet& selection, const Groups& groups)
        : inventory_(inventory),
          executor_(inventory.executor()),
          files_(inventory.files()),
          selection_(selection),
          excludes_(selection.walk.excludes),
          excluded_places_(selection.walk.excluded_paths, selection.operands) {
        GroupSeparation separation(inventory, Severity::error);
        groups.for_each([&](const Group& group) {
            for (const std::size_t file : separation.separate_files(group)) add_names(files_[file]);
            ++contents_;
        });
        for (std::size_t file = 0; file < files_.size(); ++file) {
            if (files_.has_failed(file) || files_.other_names(file).empty()) continue;
            add_names(files_[file]);  // a hard link outlives the deletion of another
            ++contents_;
        }
    }

    void add_operand(const std::string& operand) {
        const auto root = real_path(operand);
        const auto status = status_of(operand);
        if (!root || !status || status->type != FileType::dir || excluded_places_.holds(operand))
            return;
        device_ = status->id.device;
        const auto top = examine_folder({*root});
        if (!top) return;
        // A link is never followed: what it leads to would pass for a copy of itself.
        const WalkOptions options{.excludes = selection_.walk.excludes,
                                  .one_file_system = selection_.walk.one_file_system};
        TreeSource source(executor_, {.root = *root, .scope = {.paths = {"."}, .walk = options}},
                          say_nothing);
        add_source(source, operand, *root, *top,
                   [&](const Entry& entry) { return examine_folder(entry.location); });
    }

    void add_manifest(const std::string& path) {
        const Baseline baseline(executor_, path);
        const std::string root = baseline.root();
        const Scope& scope = baseline.header().scope;
        if (scope.may_leave_out_names() || scope.walk.follow_links || !scope.followed.empty()) {
            return executor_.context().notify()(
                Severity::warning, path +
                                       ": its folders are not compared, as it was made with "
                                       "exclusions or --shard, or through a link");
        }
        const auto examine = [&](const std::string& folder, bool is_whole) -> std::optional<Level> {
            if (!recorded_folders_.insert(folder).second) return std::nullopt;
            return Level{.is_whole = is_whole, .may_be_unentered = scope.walk.one_file_system};
        };
        const auto top = examine(root, std::count(scope.paths.begin(), scope.paths.end(), ".") > 0);
        if (!top) return;
        add_source(*baseline.records(), root, root, *top,
                   [&](const Entry& entry) { return examine(join_path(root, entry.path), true); });
    }

    FolderReport finish() {
        FolderReport report{tree_.find_matches(), std::vector<bool>(files_.size())};
        for (const auto& [item, file] : file_of_item_) report.is_in_copy[file] = true;
        for (const auto& [item, file] : file_of_item_) {
            if (!tree_.is_in_copy(item)) report.is_in_copy[file] = false;
        }
        return report;
    }

private:
    struct Level {
        std::string prefix;  // of its entries' paths
        bool is_whole = true;
        /// A manifest shows a mount point that -x did not enter as an empty folder.
        bool may_be_unentered = false;
        /// How many names on the disk the walk has yet to give. Any that stay were left out.
        std::optional<std::size_t> names_left;
    };
    struct Duplicate {
        std::size_t content;
        std::size_t file;
    };
    /// Nothing for a folder that must not be entered.
    using Examine = std::function<std::optional<Level>(const Entry&)>;

    void add_names(const File& file) {
        std::vector<Location> names = files_.all_names(file);
        // Where inode numbers do not tell, two names may be one.
        if (names.size() > 1 && !inventory_.separate_copies()
                                     .locate(file.path(), file.status)
                                     .storage->has_stable_inodes)
            names.resize(1);
        for (Location& name : names)
            duplicates_.try_emplace(std::move(name.path), Duplicate{contents_, file.index});
    }

    std::optional<Level> examine_folder(const Location& location) {
        const auto status = resolver_.status(location);
        if (!status || (selection_.walk.one_file_system && status->id.device != device_))
            return std::nullopt;
        const auto opened = resolver_.open(location, O_DIRECTORY);
        // By a second route, it would be a copy of itself.
        if (!opened || !folders_seen_.insert(opened->status.id).second) return std::nullopt;
        const auto listing = Listing::read(opened->fd.get());
        if (!listing) return std::nullopt;
        return Level{.names_left = listing->size()};
    }

    void add_source(EntrySource& source, const std::string& top, const std::string& real_top,
                    const Level& top_level, const Examine& examine) {
        const std::string prefix = top.ends_with('/') ? top : top + '/';
        std::vector<Level> levels{top_level};
        const auto leave = [&] {
            if (!levels.back().is_whole || levels.back().may_be_unentered ||
                levels.back().names_left.value_or(0) != 0)
                tree_.add_unmatched();
            tree_.leave();
            levels.pop_back();
        };
        std::optional<std::string> skipped;
        const auto add = [&](const Entry& entry) {
            if (skipped && entry.path.starts_with(*skipped)) return;
            while (!entry.path.starts_with(levels.back().prefix)) leave();
            levels.back().may_be_unentered = false;
            if (auto& names_left = levels.back().names_left) --*names_left;
            const bool is_known = entry.error.empty() &&
                                  !excludes_.matches(entry.path, entry.is_folder()) &&
                                  !excluded_places_.holds(prefix + entry.path);
            const std::string path = prefix + entry.path;
            const std::string real = join_path(real_top, entry.path);
            if (!entry.is_folder()) {
                if (!is_known || is_transient(places_.transient(real)) ||
                    !add_content(entry, path, places_.whole_above(real, real_top)))
                    tree_.add_unmatched();
            } else if (auto level = is_known ? examine(entry) : std::nullopt) {
                level->prefix = entry.path + '/';
                levels.push_back(std::move(*level));
                tree_.enter(path, copy_marks(path),
                            places_.whole_above(real, real_top) != Place::ordinary);
            } else {
                skipped = entry.path + '/';
                tree_.add_unmatched();
            }
        };
        tree_.enter(top, copy_marks(top));
        for (Entries batch; !(batch = source.next_batch()).empty();)
            std::for_each(batch.begin(), batch.end(), add);
        while (!levels.empty()) leave();
    }

    /// False if its folder cannot go: it is protected, or nothing else is known to hold the same.
    bool add_content(const Entry& entry, const std::string& path, Place place) {
        // What is private to a whole matches only its like.
        const auto number_of = [&](std::size_t content) {
            return 2 * content + (is_private_to_whole(place) ? 1 : 0);
        };
        if (entry.type == FileType::symlink) {
            const auto [known, is_new] = link_targets_.try_emplace(entry.target, contents_);
            contents_ += is_new ? 1 : 0;
            tree_.add(number_of(known->second), 0);
            return true;
        }
        if (!entry.is_file()) return false;
        if (const auto found = duplicates_.find(path); found != duplicates_.end()) {
            const auto [content, file] = found->second;
            if (selection_.is_offline && !is_recorded_as(entry, files_[file])) return false;
            file_of_item_.emplace_back(tree_.add(number_of(content), files_.size_of(file)), file);
            return !files_.is_protected(file);
        }
        if (selection_.is_offline) return entry.size == 0 && !entry.corrupt;
        const auto status = resolver_.status(entry.location);
        return status && status->size == 0;
    }

    Inventory& inventory_;
    Executor& executor_;
    const FileList& files_;
    const FileSet& selection_;
    GlobList excludes_;
    ExcludedPlaces excluded_places_;
    Resolver resolver_;
    std::uint64_t device_ = 0;  // of the operand

    std::size_t contents_ = 0;
    std::unordered_map<std::string, Duplicate> duplicates_;
    std::unordered_map<std::string, std::size_t> link_targets_;
    std::set<FileId> folders_seen_;
    Places places_;
    std::set<std::string> recorded_folders_;
    FolderTree tree_;
    std::vector<std::pair<std::size_t, std::size_t>> file_of_item_;
};

}  // namespace

FolderReport find_equal_folders(Inventory& inventory, const FileSet& selection,
                                const Groups& groups) {
    FolderSurvey survey(inventory, selection, groups);
    for (const std::string& operand : selection.operands) survey.add_operand(operand);
    if (selection.is_offline) {
        for (const std::string& manifest : selection.manifests) survey.add_manifest(manifest);
    }
    FolderReport report = survey.finish();
    if (!report.matches.empty() && !selection.manifests.empty())
        inventory.executor().context().notify()(Severity::note,
                                                "recorded digests do not show later corruption; "
                                                "run 'fhash verify' before you delete a folder");
    return report;
}

}  // namespace fhash::dedup
