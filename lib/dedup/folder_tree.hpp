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
    void enter(std::string path);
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
        std::uint64_t bytes = 0;
        std::uint64_t files = 0;
        bool has_unmatched = false;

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
    std::span<const Use> uses_within(std::size_t content, std::size_t begin, std::size_t end) const;
    bool keeps_all(const Folder& folder, const Contents& contents) const;
    const Folder* find_container(const Folder& folder, Contents contents) const;
    void match_equals(std::vector<std::size_t> folders, std::vector<FolderMatch>& matches);
    void mark_copy(const Folder& folder);

    std::vector<Folder> folders_;
    std::vector<Item> items_;
    std::vector<Use> uses_;  // sorted
    std::vector<bool> is_copy_;
    std::size_t current_ = none;
};

}  // namespace fhash::dedup
