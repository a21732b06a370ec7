#include "verify/diff.hpp"

#include "source/diff_operand.hpp"
#include "verify/baseline_check.hpp"
#include "verify/list_verifier.hpp"

namespace fhash {
namespace {

AlgorithmList shared_algorithms(const DiffOperand& before, const DiffOperand& after,
                                const Algorithm* wanted) {
    const auto old_list = before.algorithms();
    const auto new_list = after.algorithms();
    if (!old_list && !new_list) return wanted != nullptr ? *wanted : sha256();
    const AlgorithmList shared = old_list && new_list
                                     ? old_list->shared_with(*new_list)
                                     : old_list.value_or(new_list.value_or(AlgorithmList()));
    if (shared.empty())
        throw Failure("cannot compare " + before.described() + " with " + after.described());
    return shared;
}

NamedPaths::Paths selected_paths(NamedPaths& only, const DiffOperand& before,
                                 const DiffOperand& after) {
    if (before.is_list() && after.is_list()) return only.resolve_for_list("");
    if (before.root().empty()) return only.resolve(after.root());
    return only.resolve(before.root(), after.root());
}

}  // namespace

DiffResult diff(Executor& executor, const DiffRequest& request, Tally& tally) {
    const Notify& notify = executor.context().notify();
    DiffOperand before(executor, request.before, DiffOperand::Side::before, request.algorithm,
                       request.trust);
    DiffOperand after(executor, request.after, DiffOperand::Side::after, request.algorithm,
                      request.trust);
    if (request.trust.key && before.is_on_disk() && after.is_on_disk())
        throw Untrusted("--pubkey: folders have no signature to check");
    const AlgorithmList algorithms = shared_algorithms(before, after, request.algorithm);
    before.align_paths_with(after);
    after.align_paths_with(before);

    NamedPaths only("--only", request.only);
    DiffResult result{.subject = before.name() + " to " + after.name(), .root = before.root()};
    if (before.header() != nullptr) result.generation = before.header()->generation;
    if (before.baseline() != nullptr && after.is_folder()) {
        TreeCheck check(*before.baseline(), after.root());
        check.selection.paths = selected_paths(only, before, after);
        check_baseline(check, {only, request.content_only, request.describes_new_files}, tally);
        only.expect_all_used();
        demand_something_verified(tally, result.subject, false, notify);
        return result;
    }
    Selection selection{.paths = selected_paths(only, before, after),
                        .files_only = before.has_only_files() || after.has_only_files(),
                        .unreadable_folders = true};
    if (!selection.paths && (before.is_payload_folder() || after.is_payload_folder()))
        selection.paths = {{std::string(bag_payload_folder)}};

    const Scope old_scope = before.scope(after);
    const Scope new_scope = after.scope(before);
    Rule rule = rule_of({.xattrs = old_scope.xattrs && new_scope.xattrs, .rules = old_scope.rules},
                        request.content_only || after.has_only_files());
    rule.checks_records = !request.trust.key;
    const std::string header_error =
        before.header_error().empty() ? after.header_error() : before.header_error();
    KnownDamage* const damage =
        before.baseline() != nullptr && algorithms[0].name == before.header()->algorithms[0].name
            ? &before.baseline()->damage().known()
            : nullptr;
    if (damage != nullptr) damage->forget_paths();
    Comparison comparison(executor,
                          {.algorithms = algorithms,
                           .rule = rule,
                           .reads_xattrs = rule.xattrs,
                           .header_error = rule.checks_records ? header_error : "",
                           .damage = damage,
                           .describes_new_files = request.describes_new_files,
                           .named = only.empty() ? nullptr : &only},
                          tally);
    if (const Header* header = before.header(); header != nullptr && header->top &&
                                                selection.covers(".") &&
                                                top_counts(*header, after.root())) {
        if (auto top = judge_root(*header->top, after.top(rule.xattrs), rule, header_error))
            tally.add(std::move(*top));
    }
    Comparison::Pass pass;
    if (before.may_be_cut() || after.may_be_cut()) {
        pass.admit = [&](const Verdict& verdict) {
            return verdict.is_in_place() ||
                   !(verdict.before ? before : after).report_if_cut(verdict.subject().path);
        };
    }
    EntrySource& records = before.entries(selection, after);
    comparison.compare(records, after.entries(selection, before), std::move(pass));
    comparison.finish(records);
    only.expect_all_used();

    if (tally.count(Status::ok) == 0 && tally.count(Status::modified) > 0) {
        before.warn_of_guess();
        after.warn_of_guess();
    }
    demand_something_verified(tally, result.subject, false, notify);
    return result;
}

}  // namespace fhash
