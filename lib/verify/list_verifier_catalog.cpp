// The part of ListVerifier that checks MHL files and stores.
#include <algorithm>

#include "base/path.hpp"
#include "verify/list_verifier.hpp"

namespace fhash {

void ListVerifier::check_catalog(const Catalog& catalog, ListReader& reader, ListRoot& root) {
    const std::hash<std::string> hash;
    std::vector<std::size_t> found;  // the names that the files have on the disk
    while (auto file = pipeline_.stopped() ? std::nullopt : reader.next()) {
        if (catalog.is_complete) found.push_back(hash(root.name_of(file->path)));
        if (!file->place.empty()) {
            check_stored(std::move(*file), root);
        } else if (root.resolve(*file) && is_selected(file->path)) {
            check(*file, root.location_of(file->path));
        }
    }
    if (catalog.is_complete) {
        std::ranges::sort(found);
        check_unlisted(
            root.folder(), {.paths = {"."}, .walk = {.excludes = catalog.ignored}},
            [&](const std::string& path) { return std::ranges::binary_search(found, hash(path)); });
    }
    end();
}

/// Reads the content once, and gives its verdict to each of its names.
void ListVerifier::check_stored(Listed file, ListRoot& root) {
    std::vector<std::string> names = std::move(file.other_names);
    names.insert(names.begin(), file.path);
    std::erase_if(names, [&](const std::string& name) { return !is_selected(name); });
    if (names.empty()) return;
    file.path = names.front();
    names.erase(names.begin());

    Location location = root.location_of(file.place);
    const std::string place = file.place == file.path ? "" : location.path;
    Item item;
    item.verdict.before = file.entry();
    item.verdict.after =
        Entry{.path = file.path, .access = Access::listed, .location = std::move(location)};
    item.on_verdict = [this, place, names = std::move(names)](const Verdict& verdict) {
        for (const std::string& name : names) {
            Item same{.verdict = verdict};
            for (auto* const entry : {&same.verdict.before, &same.verdict.after}) {
                if (*entry) (*entry)->path = name;
            }
            if (!pipeline_.stopped()) give_verdict(same);
        }
        if (verdict.status != Status::ok && verdict.status != Status::missing && !place.empty())
            notify_(Severity::note, verdict.subject().path + " is stored as " + place);
    };
    pipeline_.add(std::move(item));
}

}  // namespace fhash
