#include "verify/diff.hpp"

#include "compare/made_up_modes.hpp"
#include "debian/package_versions.hpp"
#include "lists/bag.hpp"
#include "source/list_operand.hpp"
#include "verify/baseline_check.hpp"
#include "verify/list_verifier.hpp"

namespace fhash {
namespace {

AlgorithmList shared_algorithms(Operand& before, Operand& after, const Algorithm* wanted) {
    const auto old_list = before.algorithms();
    const auto new_list = after.algorithms();
    if (!old_list && !new_list) return wanted != nullptr ? *wanted : sha256();
    const AlgorithmList shared = old_list && new_list
                                     ? old_list->shared_with(*new_list)
                                     : old_list.value_or(new_list.value_or(AlgorithmList()));
    if (shared.empty())
        throw Failure("cannot compare " + before.describe() + " with " + after.describe());
    return shared;
}

NamedPaths::Paths selected_paths(NamedPaths& only, Operand& before, Operand& after) {
    for (const Operand* const side : {&before, &after}) {
        if (only.empty() && !side->subtree().empty()) return {{std::string(side->subtree())}};
    }
    if (before.list() != nullptr && after.list() != nullptr) return only.resolve_for_list("");
    if (before.root().empty()) return only.resolve(after.root());
    return only.resolve(before.root(), after.root());
}

/// Exactly what verify does with --root.
void diff_with_tree(Baseline& baseline, Operand& before, Operand& folder,
                    const DiffRequest& request, NamedPaths& only, Tally& tally) {
    if (Bag::is_at(folder.root()) && !before.contains(std::string(bag_declaration_name))) {
        baseline.notify()(Severity::note, folder.name() +
                                              ": is a bag, and is compared as a whole; its "
                                              "payload is in its folder 'data'");
    }
    TreeCheck check(baseline, folder.root());
    check.selection.paths = selected_paths(only, before, folder);
    check_baseline(check, {only, request.content_only, request.describes_new_files}, tally);
}

/// Extended attributes count only if every manifest among the two records them.
Rule rule_between(Operand& before, Operand& after, const DiffRequest& request) {
    const Baseline* const old = before.baseline();
    const Baseline* const next = after.baseline();
    Scope scope;
    if (const Baseline* const first = old == nullptr && before.is_on_disk() ? next : old) {
        scope.rules = first->header().scope.rules;
        scope.xattrs =
            first->header().scope.xattrs && next != nullptr && next->header().scope.xattrs;
    }
    Rule rule = rule_of(scope, request.content_only || after.has_only_files());
    rule.may_lack_content = old != nullptr && next != nullptr &&
                            old->header().scope.rules != next->header().scope.rules;
    rule.checks_records = !request.trust.key;
    return rule;
}

/// Manifests of two copies may well have been made with other options. But whoever signs the next
/// generation, or rules, must see what is no longer watched.
std::vector<std::string> scope_changes_between(const Baseline& old, const Baseline& next) {
    const Header& before = old.header();
    const Header& after = next.header();
    const bool has_rules = !before.scope.rules.empty() || !after.scope.rules.empty();
    const bool is_later = after.generation > before.generation;
    if (has_rules && is_later && before.root != after.root)
        old.notify()(Severity::warning,
                     next.name() + " has the root " + after.root + " in place of " + before.root);
    if (has_rules || (is_later && old.root_if_known() == next.root_if_known()))
        return scope_changes(before.scope, after.scope);
    return {};
}

void note_packages(const Baseline& old, const Baseline& next) {
    PackageVersions versions = old.header().packages;
    if (next.header().packages.empty()) return;
    for (const PackageChange& change : PackageTracker().apply(versions, next.header().packages))
        old.notify()(Severity::note, change.text());
}

/// The entries of an operand, and a count of the links and special files that the selection drops.
class CountedSide final : public EntrySource {
public:
    CountedSide(Operand& side, const Selection& selection, Operand& other)
        : side_(side), selection_(selection) {
        Selection all_types = selection;
        all_types.files_only = side.has_only_files();
        source_ = side.sorted_entries(std::move(all_types), other);
    }

    Entries next_batch() override {
        while (true) {
            Entries batch = source_->next_batch();
            if (batch.empty() || !selection_.files_only) return batch;
            std::erase_if(batch, [&](const Entry& entry) {
                if (entry.is_file() || !entry.error.empty()) return false;
                if (!entry.is_folder() && dropped_++ == 0) first_ = entry.path;
                return true;
            });
            if (!batch.empty()) return batch;
        }
    }
    bool may_have_lost(const Entry& entry) const override { return source_->may_have_lost(entry); }
    void scan_records(const std::function<void(const Entry&)>& visit) override {
        source_->scan_records(visit);
    }

    void note_dropped(const Notify& notify) const {
        if (dropped_ == 0) return;
        notify(Severity::note, side_.name() + ": a list cannot hold links or special files, so " +
                                   (dropped_ == 1 ? first_ + " is"
                                                  : with_commas(dropped_) + " of them, such as " +
                                                        first_ + ", are") +
                                   " not compared");
    }

private:
    Operand& side_;
    const Selection& selection_;
    std::unique_ptr<EntrySource> source_;
    std::uint64_t dropped_ = 0;
    std::string first_;
};

}  // namespace

void diff_entries(Executor& executor, Operand& before, Operand& after, const DiffRequest& request,
                  NamedPaths& only, Tally& tally) {
    before.align_with(after);
    after.align_with(before);

    const Selection selection{.paths = selected_paths(only, before, after),
                              .files_only = before.has_only_files() || after.has_only_files(),
                              .unreadable_folders = true};
    Comparison::Options options{.algorithms = shared_algorithms(before, after, request.algorithm),
                                .rule = rule_between(before, after, request),
                                .describes_new_files = request.describes_new_files,
                                .named = only.empty() ? nullptr : &only};
    options.reads_xattrs = options.rule.xattrs;
    for (Operand* const side : {&before, &after}) {
        if (side->kind() == Operand::Kind::folder && !selection.files_only)
            allow_for_made_up_modes(options.rule, side->root(), executor.context().notify());
    }
    if (options.rule.may_lack_content)
        executor.context().notify()(Severity::note, "content that the rules of " + after.name() +
                                                        " leave unread is not compared");
    Baseline* const old = before.baseline();
    const Baseline* const next = after.baseline();
    for (const Baseline* const side : {next, static_cast<const Baseline*>(old)}) {
        if (side != nullptr && options.rule.checks_records && !side->header_error().empty())
            options.header_error = side->header_error();
    }
    if (old != nullptr && &options.algorithms[0] == &old->header().algorithms[0]) {
        options.damage = &old->damage().known();
        options.damage->forget_paths();
    }
    if (old != nullptr && next != nullptr && old->header().top && selection.covers(".") &&
        top_counts(old->header(), after.root())) {
        if (auto top = judge_root(*old->header().top, next->header().top, options.rule,
                                  options.header_error))
            tally.add(std::move(*top));
    }

    Comparison comparison(executor, std::move(options), tally);
    CountedSide records(before, selection, after);
    CountedSide found(after, selection, before);
    comparison.compare(records, found);
    comparison.finish(records);
    for (const CountedSide* const side : {&records, &found})
        side->note_dropped(executor.context().notify());
    if (tally.count(Status::ok) > 0 || tally.count(Status::modified) == 0) return;
    for (const ListOperand* const list : {before.list(), after.list()}) {
        if (list != nullptr) list->warn_of_guessed_algorithm();
    }
}

DiffResult diff(Executor& executor, const DiffRequest& request, Tally& tally) {
    using Bags = OperandOptions::Bags;
    const auto before = open_operand(
        executor, request.before,
        {.bags = Bags::as_manifests, .algorithm = request.algorithm, .trust = &request.trust});
    Baseline* const baseline = before->baseline();
    // Taking the new side at its word, against what is known, would call a ruined copy equal.
    const auto after =
        open_operand(executor, request.after,
                     {.bags = baseline != nullptr ? Bags::as_folder : Bags::as_payload,
                      .algorithm = request.algorithm,
                      .trust = &request.trust,
                      .marks_damage = true});
    if (request.trust.key && !before->algorithms() && !after->algorithms())
        throw Untrusted("--pubkey: folders, tar and zip files have no signature to check");
    for (ListOperand* const list : {before->list(), after->list()}) {
        if (list != nullptr) list->set_strip(request.strip);
    }
    if (!request.strip.empty() && before->list() == nullptr && after->list() == nullptr)
        throw Failure("--strip is for lists");

    NamedPaths only("--only", request.only);
    if (baseline != nullptr && after->is_on_disk()) {
        diff_with_tree(*baseline, *before, *after, request, only, tally);
    } else {
        diff_entries(executor, *before, *after, request, only, tally);
    }
    only.expect_all_used();
    DiffResult result{.subject = before->name() + " to " + after->name(), .root = before->root()};
    if (baseline != nullptr) result.generation = baseline->header().generation;
    if (baseline != nullptr && after->baseline() != nullptr) {
        result.scope_changes = scope_changes_between(*baseline, *after->baseline());
        note_packages(*baseline, *after->baseline());
    }
    demand_something_verified(tally, result.subject, false, executor.context().notify());
    return result;
}

}  // namespace fhash
