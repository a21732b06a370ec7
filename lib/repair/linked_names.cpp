#include "repair/linked_names.hpp"

#include <algorithm>
#include <set>

#include "base/path.hpp"
#include "fs/identity.hpp"
#include "repair/replacement.hpp"
#include "walk/tree_source.hpp"

namespace fhash {
namespace {

bool may_be_replaced(const Location& name, const std::vector<std::string>& off_limits) {
    const auto holds_it = [&](const std::string& folder) {
        return is_within(place_key(name), place_key({folder}));
    };
    return std::none_of(off_limits.begin(), off_limits.end(), holds_it) &&
           !repair::obstacle_to_writing(name);
}

}  // namespace

std::string place_key(const Location& location) {
    const auto real = real_path(location.path);
    return real ? *real : location.path;
}

LinkedNames::LinkedNames(const TreeCheck& check, const std::deque<Verdict>& damaged,
                         const std::vector<std::string>& off_limits) {
    Resolver resolver;
    std::set<FileId> linked;
    for (const Verdict& verdict : damaged) {
        if (!verdict.after || verdict.after->links < 2 ||
            !has_unique_id(verdict.after->location.path))
            continue;
        if (const auto status = resolver.status(verdict.after->location)) linked.insert(status->id);
    }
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
        const auto name = by_path_.find(path);
        if (name == by_path_.end()) return;
        name->second.recorded = recorded.checksums;
    };
    check.baseline.scan([&](const Entry& recorded) { note(recorded.path, recorded); });
    for (const Verdict& verdict : damaged) {
        if (verdict.before && (verdict.has_moved() || verdict.borrows_record))
            note(verdict.subject().path, *verdict.before);
    }
    for (const auto& [path, name] : by_path_) {
        if (!name.recorded.empty() || may_be_replaced(name.location, off_limits))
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

}  // namespace fhash
