#include "dedup/folder_tree.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "dedup/quick_hash.hpp"

namespace fhash::dedup {

void FolderTree::enter(std::string path, std::size_t copy_marks, bool is_needed) {
    folders_.push_back({std::move(path), current_, items_.size(), 0, copy_marks, is_needed});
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

std::size_t FolderTree::find_use(std::size_t content, std::size_t item) const {
    return std::lower_bound(uses_.begin(), uses_.end(), Use{content, item}) - uses_.begin();
}

std::size_t FolderTree::next_kept_use(std::size_t use) {
    std::size_t found = use;
    while (found < uses_.size() && is_in_copy(uses_[found].second)) found = skip_to_[found];
    while (use != found) use = std::exchange(skip_to_[use], found);
    return found;
}

/// What lies in a copy does not count, or two folders could each be called a copy for the other.
bool FolderTree::keeps_all(const Folder& folder, const Contents& contents) {
    if (folder.end - folder.begin < contents.size()) return false;
    return std::all_of(contents.begin(), contents.end(), [&](std::size_t content) {
        const std::size_t use = next_kept_use(find_use(content, folder.begin));
        return use < uses_.size() && uses_[use] < Use{content, folder.end};
    });
}

/// The deepest folder that will do, around the first place that has the rarest content.
const FolderTree::Folder* FolderTree::find_container(const Folder& folder, Contents contents) {
    // To try them all would be quadratic where many folders hold a few common files.
    constexpr std::size_t most_places = 100;
    std::vector<std::pair<std::size_t, std::size_t>> by_rarity;
    for (const std::size_t content : contents) {
        const std::size_t elsewhere = find_use(content, folder.begin) - find_use(content, 0) +
                                      find_use(content, none) - find_use(content, folder.end);
        if (elsewhere == 0) return nullptr;
        by_rarity.emplace_back(elsewhere, content);
    }
    std::sort(by_rarity.begin(), by_rarity.end());
    for (std::size_t i = 0; i < contents.size(); ++i) contents[i] = by_rarity[i].second;

    std::set<std::size_t> tried;
    const std::size_t rarest = contents.front();
    const std::size_t end = find_use(rarest, none);
    std::size_t use = find_use(rarest, 0);
    for (std::size_t places = 0; places < most_places && (use = next_kept_use(use)) < end;
         ++places) {
        const std::size_t item = uses_[use++].second;
        if (folder.holds(item)) {
            use = find_use(rarest, folder.end);
            continue;
        }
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
    std::stable_sort(folders.begin(), folders.end(), [&](std::size_t a, std::size_t b) {
        return folders_[a].copy_marks < folders_[b].copy_marks;
    });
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
    skip_to_.resize(uses_.size());
    std::iota(skip_to_.begin(), skip_to_.end(), 1);
    is_copy_.assign(folders_.size(), false);
    // By falling number of contents, so that a folder comes before all that it holds.
    std::map<std::pair<std::size_t, std::uint64_t>, std::vector<std::size_t>, std::greater<>> kinds;
    for (std::size_t number = 0; number < folders_.size(); ++number) {
        const Folder& folder = folders_[number];
        if (folder.has_unmatched || folder.is_needed || folder.bytes == 0) continue;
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
