#include "ops/list_verifier.hpp"

#include "base/path.hpp"
#include "compare/judge.hpp"
#include "lists/list_reader.hpp"
#include "lists/sorted_list.hpp"
#include "walk/tree_source.hpp"

namespace fhash {

ListVerifier::ListVerifier(Executor& executor, Tally& tally, Shard shard, NamedPaths& only)
    : executor_(executor),
      notify_(executor.context().notify()),
      tally_(tally),
      shard_(shard),
      only_(only),
      pipeline_(executor, {.request =
                               [](Item& item, Workspace&, ReadRequests& requests) {
                                   const auto& listed = item.verdict.before;
                                   auto& found = item.verdict.after;
                                   if (listed && found)
                                       requests.push_back(request_for(
                                           *found, listed->checksums.algorithms(), false));
                               },
                           .conclude =
                               [](Item& item, std::span<Ticket> reads, Delivered<Item>& out) {
                                   auto& found = item.verdict.after;
                                   if (found && !reads.empty()) take_result(*found, reads.front());
                                   if (found && found->access == Access::gone) found.reset();
                                   if (!item.action)
                                       item.verdict = judge(std::move(item.verdict), {});
                                   out.push_back(std::move(item));
                               },
                           .deliver =
                               [this](Delivered<Item>& items) {
                                   for (Item& item : items) {
                                       if (!pipeline_.stopped()) deliver(item);
                                   }
                               }}) {}

void ListVerifier::check_list(Input& input, const std::string& path, const ListOptions& options,
                              std::set<std::string>& folders) {
    ListRoot root(input, path, options, notify_);
    ListReader reader(input, options.algorithm, notify_);
    selection_.paths = only_.resolve_for_list(root.folder());
    begin(input.name());
    std::optional<bool> was_elsewhere;
    while (auto file = pipeline_.stopped() ? std::nullopt : reader.next()) {
        const bool elsewhere = root.is_elsewhere(file->path);
        if (std::exchange(was_elsewhere, elsewhere) != elsewhere)
            folders.insert(elsewhere ? "/" : root.folder());
        if (!is_selected(file->path)) continue;
        Location location = root.location_of(file->path);
        const bool is_standard_input =
            file->path == "-" && path != "-" && !status_of(location.path);
        check(*file, std::move(location),
              is_standard_input ? Access::standard_input : Access::listed);
    }
    end();
}

void ListVerifier::check_bag(const std::string& bag, const std::string& root, const Trust& trust) {
    Bag contents = Bag::read(bag, trust, notify_);
    selection_.paths = only_.resolve(root);
    begin(bag);
    check_bag_files(root, contents.tag_files);
    // Sound tag files do not make up for a payload that is all gone.
    if (!contents.payload.empty() && only_.empty()) begin(bag);
    check_unlisted(root, check_bag_files(root, contents.payload));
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

void ListVerifier::check_unlisted(const std::string& root, const std::set<std::string>& listed) {
    Tree tree{.root = root,
              .scope = {.paths = {std::string(bag_payload_folder)}},
              .selection = selection_,
              .reports_absence = true};
    tree.selection.unreadable_folders = true;
    if (!shard_.is_whole()) tree.selection.shards = {shard_};
    TreeSource payload(executor_, std::move(tree), notify_);
    for (Entries batch; !pipeline_.stopped() && !(batch = payload.next_batch()).empty();) {
        for (Entry& entry : batch) {
            if (listed.contains(entry.path) || (entry.is_folder() && entry.error.empty())) continue;
            only_.notice(entry.path);
            Item item;
            if (entry.access != Access::gone) {
                item.verdict.after = std::move(entry);
            } else if (entry.path == bag_payload_folder) {
                item.verdict.before = Entry{.path = entry.path, .type = FileType::dir};
            } else {
                continue;
            }
            pipeline_.add(std::move(item));
        }
    }
}

void ListVerifier::begin(const std::string& name) {
    name_ = name;
    has_unselected_ = false;
    pipeline_.add({.action = [this, name] {
        current_ = {.name = name};
        tally_.begin_input();
    }});
}

bool ListVerifier::is_selected(const std::string& path) {
    bool selected = shard_.holds(path);
    if (!only_.empty()) {
        const std::string normal = normal_listed_path(path);
        selected &= selection_.covers(normal);
        only_.notice(normal);
    }
    has_unselected_ |= !selected;
    return selected;
}

void ListVerifier::check(const Listed& file, Location location, Access access) {
    for (const Checksum& checksum : file.checksums) {
        if (usable_.contains(*checksum.algorithm)) continue;
        executor_.context().choice(*checksum.algorithm);  // a missing kernel ends this input alone
        usable_.add(*checksum.algorithm);
    }
    Item item{.guessed = file.guessed, .cut_short = file.may_be_cut ? cut_short(name_, file) : ""};
    item.verdict.before = file.entry();
    item.verdict.after =
        Entry{.path = file.path, .access = access, .location = std::move(location)};
    pipeline_.add(std::move(item));
}

void ListVerifier::end() {
    pipeline_.add({.action = [this, is_part = has_unselected_] {
        if (current_.failed_guess != nullptr && !current_.matched) {
            notify_(Severity::warning,
                    current_.name + ": no file matches. Its digests were taken for " +
                        std::string(current_.failed_guess->name) + "; -a names another algorithm");
        }
        demand_something_verified(tally_, current_.name, is_part, notify_);
    }});
}

void ListVerifier::deliver(Item& item) {
    if (item.action) return item.action();
    const Verdict& verdict = item.verdict;
    if (!item.cut_short.empty() &&
        (verdict.status == Status::missing || verdict.subject().is_folder()))
        return notify_(Severity::error, item.cut_short);
    current_.matched |= verdict.status == Status::ok;
    if (verdict.before && verdict.changes.content && item.guessed)
        current_.failed_guess = verdict.before->checksums[0].algorithm;
    tally_.add(std::move(item.verdict));
    if (tally_.should_stop()) pipeline_.stop();
}

void demand_something_verified(const Tally& tally, const std::string& name, bool is_part,
                               const Notify& notify) {
    if (tally.verified_something() || tally.input_has_findings()) return;
    if (is_part && !tally.input_has_absent_files()) return;
    notify(Severity::error, name + ": nothing was verified");
}

}  // namespace fhash
