#pragma once

#include <unordered_map>
#include <unordered_set>

#include "baseline/tree_check.hpp"
#include "entry/entry_spool.hpp"

namespace fhash::repair {

/// Finds the places at which some contents may also lie: in the copies, and in the tree itself.
class Copies {
public:
    struct Manifest {
        std::string path;
        std::string root;  // of the copy that it was found in; "" if the user named it
    };

    /// Each of `from` is a folder, a manifest, or a tar or zip file. A folder's own is looked for
    /// as manifest.json, and under each ending of the path of our `manifest`. Throws for one that
    /// is not there.
    Copies(const std::vector<std::string>& from, std::string_view manifest);

    const std::vector<Manifest>& manifests() const { return manifests_; }
    const std::vector<std::string>& roots() const { return roots_; }

    /// The file at `path` in the tree is to become as `recorded`.
    void want(const Entry& recorded, const std::string& path);
    bool is_wanted(const Checksums& content) const;
    /// A file whose content is known. It takes the place of an earlier one with that content.
    void add_whole(const Checksums& content, const Location& location);
    /// After all of want(): reads the tree's manifest, and those of the copies.
    void search_records(const TreeCheck& check);
    /// Reads each file of a wanted size in the tree and in `damaged_folder`, unless its record
    /// tells its content. Only the first call does so.
    void search_files(const TreeCheck& check, const std::string& damaged_folder);
    bool has_whole(const Checksums& content) const;

    /// The likeliest first. The file lies, or was recorded, at these `paths` below `root`.
    std::vector<Location> places_of(const Checksums& content, const std::string& root,
                                    std::vector<std::string> paths) const;

private:
    /// By the key of a digest.
    using Index = std::unordered_multimap<std::uint64_t, EntrySpool::Handle>;

    void search(Executor& executor, const Manifest& manifest);
    void search_container(const TreeCheck& check, const std::string& path);
    void add_if_wanted(Index& index, const Checksums& content, const Entry& place);
    Entries look_up(const Index& index, const Checksums& content) const;

    std::vector<std::string> roots_;
    std::vector<Manifest> manifests_;
    std::vector<std::string> containers_;
    /// Of the containers: by the key of a wanted digest that a member has, or of a wanted path.
    std::unordered_multimap<std::uint64_t, Location> members_;
    std::unordered_set<std::uint64_t> wanted_paths_;
    std::unordered_set<std::uint64_t> wanted_;
    std::unordered_set<std::uint64_t> unsearched_sizes_;
    EntrySpool places_{mib};
    Index whole_;
    Index in_tree_;
    Index in_copies_;
};

}  // namespace fhash::repair
