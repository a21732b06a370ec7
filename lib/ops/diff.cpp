#include "ops/diff.hpp"

#include "ops/comparison.hpp"
#include "ops/diff_operand.hpp"
#include "ops/list_verifier.hpp"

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

}  // namespace

std::string diff(Executor& executor, const DiffRequest& request, Tally& tally) {
    const Notify& notify = executor.context().notify();
    DiffOperand before(executor, request.before, request.algorithm, request.trust);
    DiffOperand after(executor, request.after, request.algorithm, request.trust);
    const AlgorithmList algorithms = shared_algorithms(before, after, request.algorithm);
    before.align_paths_with(after);
    after.align_paths_with(before);

    NamedPaths only("--only", request.only);
    Selection selection{.paths = only.resolve(before.root().empty() ? after.root() : before.root()),
                        .files_only = before.has_only_files() || after.has_only_files()};
    if (!selection.paths && before.is_payload_folder() != after.is_payload_folder())
        selection.paths = {{std::string(bag_payload_folder)}};

    Comparison comparison(
        executor,
        {.algorithms = algorithms,
         .rule = {.xattrs = before.has_xattrs(after) && after.has_xattrs(before)}},
        tally);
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
    EntrySource& old_entries = before.entries(selection, after);
    selection.unreadable_folders = true;
    comparison.compare(old_entries, after.entries(selection, before));
    comparison.finish();
    only.expect_all_used();

    std::string subject = before.name() + " to " + after.name();
    demand_something_verified(tally, subject, false, notify);
    return subject;
}

}  // namespace fhash
