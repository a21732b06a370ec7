#include "verify/diff.hpp"

#include "baseline/manifest_check.hpp"
#include "source/diff_operand.hpp"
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
    Selection selection{.paths = selected_paths(only, before, after),
                        .files_only = before.has_only_files() || after.has_only_files(),
                        .unreadable_folders = true};
    if (!selection.paths && (before.is_payload_folder() || after.is_payload_folder()))
        selection.paths = {{std::string(bag_payload_folder)}};

    const Scope old_scope = before.scope(after);
    const Scope new_scope = after.scope(before);
    Rule rule = rule_of({.xattrs = old_scope.xattrs && new_scope.xattrs, .rules = old_scope.rules},
                        request.content_only || after.has_only_files());
    rule.doubts_records = !request.trust.key;
    const std::string& doubt =
        before.header_damage().empty() ? after.header_damage() : before.header_damage();
    const Timestamp recorded_at =
        before.header() != nullptr ? before.header()->created : Timestamp();
    Comparison comparison(
        executor,
        {.algorithms = algorithms,
         .rule = rule,
         .reads_xattrs = rule.xattrs,
         .doubt = rule.doubts_records ? doubt : "",
         .describes_new_files = request.describes_new_files,
         .has_only_grown = after.is_on_disk() ? log_check(after.root(), recorded_at) : nullptr},
        tally);
    if (const Header* header = before.header();
        header != nullptr && header->top && selection.covers(".") &&
        top_counts(*header, before.root() != after.root())) {
        if (auto top = judge_root(*header->top, after.top(rule.xattrs), comparison.options()))
            tally.add(std::move(*top));
    }
    if (!only.empty())
        comparison.options().observe = [&](const Verdict& verdict) {
            only.notice(verdict.subject().path);
        };
    if (before.may_be_cut() || after.may_be_cut()) {
        comparison.options().admit = [&](const Verdict& verdict) {
            return verdict.is_in_place() ||
                   !(verdict.before ? before : after).report_if_cut(verdict.subject().path);
        };
    }
    comparison.compare(before.entries(selection, after), after.entries(selection, before));
    comparison.finish();
    only.expect_all_used();

    if (tally.count(Status::ok) == 0 && tally.count(Status::modified) > 0) {
        before.warn_of_guess();
        after.warn_of_guess();
    }

    DiffResult result{.subject = before.name() + " to " + after.name(), .root = before.root()};
    if (before.header() != nullptr) result.generation = before.header()->generation;
    demand_something_verified(tally, result.subject, false, notify);
    return result;
}

}  // namespace fhash
