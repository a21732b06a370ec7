#include "record/replaced_manifest.hpp"

#include "base/text.hpp"
#include "baseline/mount_guard.hpp"
#include "compare/update_plan.hpp"
#include "record/next_manifest.hpp"

namespace fhash {
namespace {

/// Whatever history is there stays, but is not the new manifest's past.
Replacement unrelated(const std::string& path) {
    const auto history = status_of(history_path(path));
    const std::uint64_t size = history && history->type == FileType::file ? history->size : 0;
    return {{.since = 1, .start = size, .bytes = size}};
}

}  // namespace

Replacement record_replacement(Executor& executor, const std::string& path, Input& fresh,
                               const std::string& root) {
    if (!status_of(path)) return unrelated(path);
    std::optional<Input> input;
    std::optional<ManifestReader> old;
    std::optional<ManifestCheck> check;
    try {
        if (!looks_like_manifest(input.emplace(path))) return unrelated(path);
        check.emplace(*input, path, old.emplace(*input, &executor), "");
    } catch (const Failure& failure) {
        // A fault that may pass must not cost the old entries.
        const Error cause = Error::system(failure.code());
        if (cause.code != 0 && cause.code != EACCES && !cause.is_absence()) throw;
        executor.context().notify()(
            Severity::detail, std::string("nothing goes into the history: ") + failure.what());
        return unrelated(path);
    }
    ManifestReader now(fresh, &executor);
    if (check->root != root || check->header.scope.shard != now.header().scope.shard)
        return unrelated(path);

    Replacement replacement;
    const AlgorithmList shared = check->header.algorithms.shared_with(now.header().algorithms);
    Tally tally({}, [](const Verdict&) {});
    Comparison comparison(executor,
                          {.algorithms = shared.empty() ? check->header.algorithms : shared,
                           .holds = UpdatePlan::changes_record},
                          tally);
    old->tolerate_damage(say_nothing);
    try {
        comparison.compare(*old, now);
    } catch (const JsonStream::Malformed& damage) {
        replacement.warnings.push_back(damage.what() +
                                       std::string("; the history gets only what came before"));
    }

    HistoryWriter history(path, check->header, 1);
    const bool same_algorithms = check->header.algorithms == now.header().algorithms;
    std::uint64_t corrupt = 0;
    std::uint64_t missing = 0;
    const MoveTracer& verdicts = comparison.trace_moves();
    for (std::size_t i = 0; i < verdicts.verdict_count(); ++i) {
        Verdict verdict = verdicts.verdict(i);
        if (shared.empty() && verdict.status == Status::corrupt) verdict.status = Status::modified;
        corrupt += verdict.status == Status::corrupt ? 1 : 0;
        missing += verdict.status == Status::missing ? 1 : 0;
        // A record has the digests of one manifest's algorithms, and it is the old that would be
        // lost.
        if (verdict.before || same_algorithms)
            record_change(history, verdict, same_algorithms ? verdict.after : std::nullopt, false);
    }
    replacement.history = history.commit();

    if (check->header.parity && !now.header().parity)
        replacement.warnings.push_back(
            path + " had parity, and now has none; 'fhash update --parity' takes it up again");
    if (check->header.parity && now.header().parity && shared.empty())
        replacement.warnings.push_back(
            path +
            " had other algorithms, so rot could not be told; its old parity stays until "
            "the next 'fhash update'");
    const std::string advice = "; the old entries are in " + history_path(path) +
                               ", but 'fhash update' would have kept them";
    if (corrupt > 0)
        replacement.warnings.push_back(counted(corrupt, "corrupt file") + " now recorded as good" +
                                       advice);
    if (missing > 0 && !MountGuard().find_bare_folder(executor, *check).empty())
        replacement.warnings.push_back(
            "a disk seems not to be mounted, and its files are no longer recorded" + advice);
    return replacement;
}

}  // namespace fhash
