// The part of ListVerifier that checks bags.
#include "verify/list_verifier.hpp"
#include "walk/tree_source.hpp"

namespace fhash {

void ListVerifier::check_bag(const std::string& bag, const std::string& root, const Trust& trust) {
    Bag contents = Bag::read(bag, trust, notify_);
    selection_.paths = only_.resolve(root);
    begin(bag);
    check_bag_files(root, contents.tag_files);
    pipeline_.add({.action = [this] { current_.matches = {}; }});
    // Sound tag files do not make up for a payload that is all gone.
    if (!contents.payload.empty() && only_.empty()) begin(bag);
    const std::set<std::string> listed = check_bag_files(root, contents.payload);
    check_unlisted(root, {.paths = {std::string(bag_payload_folder)}},
                   [&](const std::string& path) { return listed.contains(path); });
    if (contents.oxum && only_.empty() && shard_.is_whole())
        pipeline_.add({.action = [this, oxum = *contents.oxum] { check_oxum(oxum); }});
    end();
}

/// Empties `files`, and returns the names that they have on the disk.
std::set<std::string> ListVerifier::check_bag_files(const std::string& root, BagFiles& files) {
    NameFinder finder(root, false, root, notify_);
    std::set<std::string> names;
    while (!files.empty() && !pipeline_.stopped()) {
        auto file = files.extract(files.begin());
        const bool selected = is_selected(file.key());
        if (!selected && !selection_.covers(file.key())) continue;
        const std::string& name = *names.insert(names.end(), finder.spelling(file.key()));
        if (selected)
            check({.path = std::move(file.key()), .checksums = std::move(file.mapped())},
                  Location::below(root, name));
    }
    return names;
}

void ListVerifier::check_unlisted(const std::string& root, const Scope& scope,
                                  const std::function<bool(const std::string&)>& is_listed) {
    Tree tree{.root = root, .scope = scope, .selection = selection_, .reports_absence = true};
    tree.selection.unreadable_folders = true;
    if (!shard_.is_whole()) tree.selection.shards = {shard_};
    TreeSource payload(executor_, std::move(tree), notify_);
    for (Entries batch; !pipeline_.stopped() && !(batch = payload.next_batch()).empty();) {
        for (Entry& entry : batch) {
            if (is_listed(entry.path) || (entry.is_folder() && entry.error.empty())) continue;
            only_.notice(entry.path);
            Item item;
            if (entry.access != Access::gone) {
                item.verdict.after = std::move(entry);
            } else if (entry.path == scope.paths.front()) {
                item.verdict.before = Entry{.path = entry.path, .type = FileType::dir};
            } else {
                continue;
            }
            pipeline_.add(std::move(item));
        }
    }
}

/// Where a file differs, its verdict has said more than the totals can.
void ListVerifier::check_oxum(PayloadOxum oxum) {
    if (!current_.all_match || current_.matches == oxum) return;
    notify_(Severity::error, oxum.mismatch(current_.name, current_.matches));
}

}  // namespace fhash
