#include "verify/list_verifier.hpp"

#include "base/path.hpp"
#include "base/text.hpp"
#include "compare/judge.hpp"
#include "sign/signature.hpp"

namespace fhash {

ListVerifier::ListVerifier(Executor& executor, Tally& tally, Shard shard, NamedPaths& only)
    : executor_(executor),
      notify_(executor.context().notify()),
      tally_(tally),
      shard_(shard),
      only_(only),
      pipeline_(
          executor,
          {.request =
               [](Item& item, Workspace& workspace, ReadRequests& requests) {
                   const auto& listed = item.verdict.before;
                   auto& found = item.verdict.after;
                   if (!listed || !found || item.is_judged) return;
                   requests.push_back(request_for(
                       *found,
                       item.candidates.empty() ? listed->checksums.algorithms() : item.candidates,
                       false));
                   if (item.part_sizes)
                       PartSizeSearch::prepare(item.verdict, workspace.resolver, requests.back());
               },
           .conclude =
               [](Item& item, std::span<Ticket> reads, Delivered<Item>& out) {
                   auto& found = item.verdict.after;
                   if (found && !reads.empty()) take_result(*found, reads.front());
                   if (item.part_sizes && !reads.empty())
                       item.part_sizes->conclude(item.verdict, reads.front().request);
                   if (found && found->access == Access::gone) found.reset();
                   if (!item.action && !std::exchange(item.is_judged, true))
                       item.verdict = judge(std::move(item.verdict), {});
                   out.push_back(std::move(item));
               },
           .deliver =
               [this](Delivered<Item>& items) {
                   for (Item& item : items) {
                       if (!pipeline_.stopped()) deliver(item);
                   }
               }}) {}

void ListVerifier::check_list(ListOperand& list, const ListRoot::Options& options,
                              std::set<std::string>& folders) {
    Input& input = list.input();
    if (input.peek().empty() && !input.location().empty())
        return empty_lists_.push_back(input.name());
    ListRoot root(list, options, notify_);
    ListReader reader = list.reader(notify_);
    const auto locate = std::bind_front(&ListRoot::location_of, &root);
    DpkgLists* const dpkg = dpkg_lists_for(input);
    selection_.paths = only_.resolve_for_list(root.folder());
    begin(input.name(), root.other_folder(), options.names_are_literal);
    if (const Catalog* const catalog = list.catalog()) {
        folders.insert(root.folder());
        return check_catalog(*catalog, reader, root);
    }
    may_have_trees_ = dpkg == nullptr;
    pipeline_.add({.action = [this, own = list.own_files()] { current_.own_files = own; }});
    std::optional<bool> was_elsewhere;
    while (auto file = pipeline_.stopped() ? std::nullopt : reader.next()) {
        if (dpkg != nullptr && !dpkg->place(*file, locate, notify_)) continue;
        const bool is_checked = root.resolve(*file);
        const bool elsewhere = root.is_elsewhere(file->path);
        if (std::exchange(was_elsewhere, elsewhere) != elsewhere)
            folders.insert(elsewhere ? "/" : root.folder());
        if (!is_checked || !is_selected(file->path)) continue;
        Location location = root.location_of(file->path);
        const bool is_standard_input =
            file->path == "-" && list.path() != "-" && !status_of(location.path);
        check(*file, std::move(location),
              is_standard_input ? Access::standard_input : Access::listed);
    }
    // All of a package may have been left out.
    if (dpkg != nullptr && !was_elsewhere) return empty_lists_.push_back(input.name());
    end();
}

DpkgLists* ListVerifier::dpkg_lists_for(const Input& input) {
    const std::string list = input.location();
    const auto root = DpkgLists::root_of(list);
    // The rest of the database is not signed, so it has no say about a list that is.
    if (!root || has_signature(list) || has_signature(input.name())) return nullptr;
    if (!dpkg_ || dpkg_->root() != *root) dpkg_.emplace(*root);
    dpkg_->open(list);
    return &*dpkg_;
}

void ListVerifier::finish() {
    finish_detection();
    pipeline_.finish();
    close_input();
    check_trees();
    Severity severity = has_had_files_ ? Severity::note : Severity::error;
    const std::vector<std::string> empty = std::exchange(empty_lists_, {});
    for (const std::string& name : empty) {
        std::string text = name + ": holds no checksums to check";
        if (severity == Severity::note && empty.size() > 1)
            text += ", like " + counted(empty.size() - 1, "more list");
        notify_(severity, text);
        if (has_had_files_) severity = Severity::detail;
    }
}

void ListVerifier::begin(const std::string& name, const std::string& other_folder, bool is_typed) {
    finish_detection();
    detection_ = {.number = detection_.number + 1};
    part_sizes_.reset();
    name_ = name;
    is_typed_ = is_typed;
    has_unselected_ = may_have_trees_ = false;
    pipeline_.add({.action = [this, name, other_folder] {
        close_input();
        current_ = {.name = name, .other_folder = other_folder};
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
    has_had_files_ = true;
    return selected;
}

void ListVerifier::check(const Listed& file, Location location, Access access) {
    for (const Checksum& checksum : file.checksums) {
        if (usable_.contains(*checksum.algorithm)) continue;
        executor_.context().choice(*checksum.algorithm);  // a missing kernel ends this input alone
        usable_.add(*checksum.algorithm);
    }
    Item item{.guessed = file.is_guessed(),
              .may_be_tree = may_have_trees_ && !file.size && file.checksums.size() == 1};
    Entry& listed = item.verdict.before.emplace(file.entry());
    if (!file.checksums.empty() && file.checksums[0].algorithm->has_any_part_size) {
        if (!part_sizes_) part_sizes_ = std::make_shared<PartSizeSearch>();
        item.part_sizes = part_sizes_;
        // The same digest again, by the part size that the user has named.
        const Checksum& last = file.checksums.back();
        if (file.checksums.size() == 2 && last.digest == file.checksums[0].digest)
            listed.checksums = {*last.algorithm, last.digest};
    }
    item.verdict.after =
        Entry{.path = file.path, .access = access, .location = std::move(location)};
    if (file.checksums.size() == 1 && access == Access::listed &&
        (file.is_doubtful() || (!file.size && may_be_reversed(*file.checksums[0].algorithm))))
        return detect_algorithm(std::move(item), file.checksums[0].algorithm, file.is_doubtful());
    pipeline_.add(std::move(item));
}

void ListVerifier::end() {
    finish_detection();
    pipeline_.add({.action = [this, is_part = has_unselected_, is_typed = is_typed_] {
        decide_part_sizes();
        if (current_.failed_guess != nullptr && !current_.matched) {
            notify_(Severity::warning,
                    current_.name +
                        (is_typed ? ": the digest was taken for "
                                  : ": no file matches. Its digests were taken for ") +
                        std::string(current_.failed_guess->name) + "; -a names another algorithm");
        }
        if (!current_.trees.empty()) return;
        if (!tally_.verified_something() && current_.has_missing && !is_typed) {
            notify_(Severity::note, current_.name +
                                        ": none of its files was found; if they are in another "
                                        "folder, --root names it");
        }
        demand_something_verified(tally_, current_.name, is_part, notify_);
    }});
}

/// Also of a list that has broken off before its end().
void ListVerifier::close_input() {
    decide_part_sizes();
    current_.has_verified = tally_.verified_something() || tally_.input_has_findings();
    if (!current_.trees.empty()) with_trees_.push_back(std::exchange(current_, {}));
}

void ListVerifier::deliver(Item& item) {
    if (item.action) return item.action();
    if (item.may_be_tree && try_as_tree(item)) return;
    if (item.part_sizes && hold_for_part_size(item)) return;
    if (!hold_for_detection(item)) give_verdict(item);
}

void ListVerifier::give_verdict(Item& item) {
    const Verdict& verdict = item.verdict;
    if (verdict.status == Status::ok) {
        if (!std::exchange(current_.matched, true)) note_namesake(verdict.subject().path);
        ++current_.matches.files;
        current_.matches.bytes += verdict.after ? verdict.after->size.value_or(0) : 0;
    } else {
        current_.all_match = false;
        current_.has_missing |= verdict.status == Status::missing;
        explain(verdict);
    }
    if (verdict.before && verdict.changes.content && item.guessed)
        current_.failed_guess = verdict.before->checksums[0].algorithm;
    const auto told = item.on_verdict ? std::optional(item.verdict) : std::nullopt;
    tally_.add(std::move(item.verdict));
    if (told) item.on_verdict(*told);
    if (tally_.should_stop()) pipeline_.stop();
}

/// Names a cause that lies with the list rather than the file.
void ListVerifier::explain(const Verdict& verdict) {
    const std::string& path = verdict.subject().path;
    if (verdict.changes.content && path == base_name(current_.name)) {
        notify_(Severity::note, current_.name + ": if " + path +
                                    " is a copy of this list, it names itself and can never match");
    }
    note_namesake(path);
}

void ListVerifier::note_namesake(const std::string& path) {
    if (current_.other_folder.empty() || path.starts_with('/') ||
        !status_of(join_path(current_.other_folder, path)))
        return;
    notify_(Severity::note, current_.name + ": the current folder is checked, but there is a " +
                                path + " beside the list; --root " +
                                std::exchange(current_.other_folder, "") + " checks that folder");
}

void demand_something_verified(const Tally& tally, const std::string& name, bool is_part,
                               const Notify& notify) {
    if (tally.verified_something() || tally.input_has_findings()) return;
    if (is_part && !tally.input_has_absent_files()) return;
    notify(Severity::error, name + ": nothing was verified");
}

}  // namespace fhash
