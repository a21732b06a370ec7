// Finds folders whose contents are all held by another. It never looks at the disk.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace fhash::dedup {

struct FolderMatch {
    enum class Relation { equal, contained };

    Relation relation = Relation::equal;
    /// Two or more equal folders, or a folder and then the one that contains it.
    std::vector<std::string> paths;
    /// Of the first.
    std::uint64_t bytes = 0;
    std::uint64_t files = 0;
};

/// Folders are sets of contents: names, places and repetitions within them do not matter.
class FolderTree {
public:
    // A depth-first walk builds it.
    /// Of equal folders, the one with the fewest `copy_marks` stays; a folder has at least as many
    /// as its parent. One that `is_needed` is no copy, except with a folder around it.
    void enter(std::string path, std::size_t copy_marks = 0, bool is_needed = false);
    /// `content` is a small number that equal files share. Only a link has size 0. Returns the
    /// number of the item.
    std::size_t add(std::size_t content, std::uint64_t size);
    /// The open folders hold something that is unique or unknown, so none of them is a copy.
    void add_unmatched();
    void leave();

    /// Largest first. Removing all that it calls copies loses no content: of equal folders these
    /// are all but the first. Nothing within a copy is reported again.
    std::vector<FolderMatch> find_matches();
    /// Afterwards.
    bool is_in_copy(std::size_t item) const { return items_[item].is_in_copy; }

private:
    static constexpr std::size_t none = SIZE_MAX;

    struct Folder {
        std::string path;
        std::size_t parent = none;
        /// Its items, with those of its subfolders.
        std::size_t begin = 0;
        std::size_t end = 0;
        std::size_t copy_marks = 0;
        bool is_needed = false;
        bool has_unmatched = false;
        std::uint64_t bytes = 0;
        std::uint64_t files = 0;

        bool holds(std::size_t item) const { return item >= begin && item < end; }
    };
    struct Item {
        std::size_t content;
        std::size_t folder;
        bool is_in_copy = false;
    };
    using Contents = std::vector<std::size_t>;
    /// A content and an item that has it.
    using Use = std::pair<std::size_t, std::size_t>;

    Contents contents_of(const Folder& folder) const;
    /// The index in `uses_` of the first that is not before this one.
    std::size_t find_use(std::size_t content, std::size_t item) const;
    /// The first index from `use` on whose item is in no copy.
    std::size_t next_kept_use(std::size_t use);
    bool keeps_all(const Folder& folder, const Contents& contents);
    const Folder* find_container(const Folder& folder, Contents contents);
    void match_equals(std::vector<std::size_t> folders, std::vector<FolderMatch>& matches);
    void mark_copy(const Folder& folder);

    std::vector<Folder> folders_;
    std::vector<Item> items_;
    std::vector<Use> uses_;             // sorted
    std::vector<std::size_t> skip_to_;  // for a use that is in a copy: all up to there are too
    std::vector<bool> is_copy_;
    std::size_t current_ = none;
};

}  // namespace fhash::dedup
