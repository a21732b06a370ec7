#include "dedup/folder_tree.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "dedup/quick_hash.hpp"

namespace fhash::dedup {

void FolderTree::enter(std::string path) {
    folders_.push_back({std::move(path), current_, items_.size()});
    current_ = folders_.size() - 1;
}

std::size_t FolderTree::add(std::size_t content, std::uint64_t size) {
    folders_[current_].bytes += size;
    folders_[current_].files += size > 0 ? 1 : 0;
    uses_.emplace_back(content, items_.size());
    items_.push_back({content, current_});
    return items_.size() - 1;
}

void FolderTree::add_unmatched() { folders_[current_].has_unmatched = true; }

void FolderTree::leave() {
    Folder& folder = folders_[current_];
    folder.end = items_.size();
    current_ = folder.parent;
    if (current_ == none) return;
    folders_[current_].bytes += folder.bytes;
    folders_[current_].files += folder.files;
    folders_[current_].has_unmatched |= folder.has_unmatched;
}

FolderTree::Contents FolderTree::contents_of(const Folder& folder) const {
    Contents contents;
    contents.reserve(folder.end - folder.begin);
    for (std::size_t i = folder.begin; i < folder.end; ++i) contents.push_back(items_[i].content);
    std::sort(contents.begin(), contents.end());
    contents.erase(std::unique(contents.begin(), contents.end()), contents.end());
    return contents;
}

std::span<const FolderTree::Use> FolderTree::uses_within(std::size_t content, std::size_t begin,
                                                         std::size_t end) const {
    const auto first = std::lower_bound(uses_.begin(), uses_.end(), Use{content, begin});
    return {first, std::lower_bound(first, uses_.end(), Use{content, end})};
}

/// What lies in a copy does not count, or two folders could each be called a copy for the other.
bool FolderTree::keeps_all(const Folder& folder, const Contents& contents) const {
    return std::all_of(contents.begin(), contents.end(), [&](std::size_t content) {
        const auto uses = uses_within(content, folder.begin, folder.end);
        return std::any_of(uses.begin(), uses.end(),
                           [&](const Use& use) { return !is_in_copy(use.second); });
    });
}

/// The deepest folder that will do, around the first place that has the rarest content.
const FolderTree::Folder* FolderTree::find_container(const Folder& folder,
                                                     Contents contents) const {
    std::vector<std::pair<std::size_t, std::size_t>> by_rarity;
    for (const std::size_t content : contents) {
        const std::size_t elsewhere = uses_within(content, 0, none).size() -
                                      uses_within(content, folder.begin, folder.end).size();
        if (elsewhere == 0) return nullptr;
        by_rarity.emplace_back(elsewhere, content);
    }
    std::sort(by_rarity.begin(), by_rarity.end());
    for (std::size_t i = 0; i < contents.size(); ++i) contents[i] = by_rarity[i].second;

    std::set<std::size_t> tried;
    for (const auto& [content, item] : uses_within(contents.front(), 0, none)) {
        if (folder.holds(item) || is_in_copy(item)) continue;
        for (std::size_t other = items_[item].folder;
             other != none && !folders_[other].holds(folder.begin) && tried.insert(other).second;
             other = folders_[other].parent) {
            if (keeps_all(folders_[other], contents)) return &folders_[other];
        }
    }
    return nullptr;
}

void FolderTree::mark_copy(const Folder& folder) {
    for (std::size_t i = folder.begin; i < folder.end; ++i) items_[i].is_in_copy = true;
    for (std::size_t i = &folder - folders_.data();
         i < folders_.size() && folders_[i].begin < folder.end; ++i)
        is_copy_[i] = true;
}

/// `folders` are in the walk's order, and very likely equal.
void FolderTree::match_equals(std::vector<std::size_t> folders, std::vector<FolderMatch>& matches) {
    std::erase_if(folders, [&](std::size_t folder) { return is_copy_[folder]; });
    while (!folders.empty()) {
        const Folder& first = folders_[folders.front()];
        const Contents contents = contents_of(first);
        FolderMatch equal{FolderMatch::Relation::equal, {first.path}, first.bytes, first.files};
        std::vector<std::size_t> rest;
        for (const std::size_t number : std::span(folders).subspan(1)) {
            const Folder& other = folders_[number];
            if (is_copy_[number]) continue;
            // One within the first may yet equal its neighbour.
            if (first.holds(other.begin) || contents_of(other) != contents) {
                rest.push_back(number);
                continue;
            }
            equal.paths.push_back(other.path);
            mark_copy(other);
        }
        if (equal.paths.size() > 1) matches.push_back(std::move(equal));
        if (const Folder* const container = find_container(first, contents)) {
            matches.push_back({FolderMatch::Relation::contained,
                               {first.path, container->path},
                               first.bytes,
                               first.files});
            mark_copy(first);
        }
        folders = std::move(rest);
        std::erase_if(folders, [&](std::size_t folder) { return is_copy_[folder]; });
    }
}

std::vector<FolderMatch> FolderTree::find_matches() {
    std::sort(uses_.begin(), uses_.end());
    is_copy_.assign(folders_.size(), false);
    // By falling number of contents, so that a folder comes before all that it holds.
    std::map<std::pair<std::size_t, std::uint64_t>, std::vector<std::size_t>, std::greater<>> kinds;
    for (std::size_t number = 0; number < folders_.size(); ++number) {
        const Folder& folder = folders_[number];
        if (folder.has_unmatched || folder.bytes == 0) continue;
        const Contents contents = contents_of(folder);
        kinds[{contents.size(), quick_hash(std::span(contents), 0)}].push_back(number);
    }
    std::vector<FolderMatch> matches;
    for (auto& [kind, folders] : kinds) match_equals(std::move(folders), matches);
    std::stable_sort(
        matches.begin(), matches.end(), [](const FolderMatch& a, const FolderMatch& b) {
            return a.bytes != b.bytes ? a.bytes > b.bytes : a.paths.front() < b.paths.front();
        });
    return matches;
}

}  // namespace fhash::dedup
