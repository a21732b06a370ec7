#include "repair/linked_names.hpp"

#include <algorithm>
#include <set>

#include "base/path.hpp"
#include "fs/identity.hpp"
#include "pipeline/read_now.hpp"
#include "repair/replacement.hpp"
#include "walk/tree_source.hpp"

namespace fhash::repair {

std::string place_key(const Location& location) {
    const auto real = real_path(location.path);
    return real ? *real : location.path;
}

bool lies_in_any(const Location& name, const std::vector<std::string>& folders) {
    return std::ranges::any_of(folders, [place = place_key(name)](const std::string& folder) {
        return is_within(place, place_key({folder}));
    });
}

LinkedNames::LinkedNames(const TreeCheck& check, EntrySource& records, const VerdictSpool& damaged,
                         const std::vector<std::string>& off_limits) {
    Resolver resolver;
    std::set<FileId> linked;
    damaged.for_each([&](const Verdict& verdict) {
        const Entry& found = verdict.subject();
        if (!found.is_file() || found.links < 2 || !has_unique_id(found.location.path)) return;
        if (const auto status = resolver.status(found.location)) linked.insert(status->id);
    });
    if (linked.empty()) return;

    TreeSource tree(check.baseline.executor(), check.tree({.files_only = true}), say_nothing);
    for (Entries batch; !(batch = tree.next_batch()).empty();) {
        for (const Entry& entry : batch) {
            const auto status = resolver.status(entry.location);
            if (status && linked.contains(status->id))
                by_path_[entry.path] = {entry.location, status->id, {}};
        }
    }
    const auto note = [&](const std::string& path, const Entry& recorded) {
        if (const auto name = by_path_.find(path); name != by_path_.end())
            name->second.recorded = recorded.checksums;
    };
    records.scan_records([&](const Entry& recorded) { note(recorded.path, recorded); });
    damaged.for_each([&](const Verdict& verdict) {
        const Entry& found = verdict.subject();
        if (verdict.before &&
            (verdict.borrows_record ? !obstacle_to_writing(found.location) : verdict.has_moved()))
            note(found.path, *verdict.before);
    });
    for (const auto& [path, name] : by_path_) {
        if (!name.recorded.empty() ||
            !(lies_in_any(name.location, off_limits) || obstacle_to_writing(name.location)))
            by_file_.emplace(name.file, &name);
    }
}

std::vector<Location> LinkedNames::of(const Entry& found, const Checksums& recorded,
                                      bool is_rot) const {
    std::vector<Location> names{found.location};
    const auto own = by_path_.find(found.path);
    if (own == by_path_.end()) return names;
    const auto [first, end] = by_file_.equal_range(own->second.file);
    const bool takes_new_names =
        is_rot && std::all_of(first, end, [&](const auto& other) {
            return other.second->recorded.empty() || other.second->recorded.match(recorded);
        });
    std::set<std::string> places{place_key(found.location)};
    for (auto other = first; other != end; ++other) {
        const Name& name = *other->second;
        if ((name.recorded.empty() ? takes_new_names : name.recorded.match(recorded)) &&
            places.insert(place_key(name.location)).second)
            names.push_back(name.location);
    }
    return names;
}

LinksInCopies::LinksInCopies(EntrySource& records, const Copies& copies) : copies_(copies) {
    records.scan_records([&](const Entry& recorded) {
        if (!copies.is_wanted(recorded.checksums)) return;
        for (const FileId& file : linked_files_at(recorded.path))
            by_file_.emplace(file, names_.add({.path = recorded.path}));
    });
}

std::vector<FileId> LinksInCopies::linked_files_at(const std::string& path) const {
    std::vector<FileId> files;
    for (const std::string& copy : copies_.roots()) {
        const auto status = Resolver().status(Location::below(copy, path));
        if (status && status->links > 1) files.push_back(status->id);
    }
    return files;
}

bool LinksInCopies::restore(const Entry& recorded, const std::string& root,
                            ReadContext& context) const {
    const auto is_as_recorded = [&](const Location& name) {
        const auto status = Resolver().status(name);
        return status && status->type == FileType::file && status->mtime == recorded.mtime &&
               status->mode == recorded.mode && status->uid == recorded.uid.value_or(status->uid) &&
               status->gid == recorded.gid.value_or(status->gid) &&
               read_now(context, {.location = name, .algorithms = recorded.checksums.algorithms()})
                   .checksums.match(recorded.checksums);
    };
    for (const FileId& file : linked_files_at(recorded.path)) {
        for (auto [other, end] = by_file_.equal_range(file); other != end; ++other) {
            const Location name = Location::below(root, names_.get(other->second).path);
            if (!is_as_recorded(name)) continue;
            const auto from = PinnedEntry::of(name);
            const auto to = PinnedEntry::of(Location::below(root, recorded.path));
            if (!from || !to || link_entry(*from, *to)) return false;
            if (const auto error = sync_folder(to->folder)) throw Failure(recorded.path, *error);
            return true;
        }
    }
    return false;
}

}  // namespace fhash::repair
