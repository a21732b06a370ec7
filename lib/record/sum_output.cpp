#include "record/sum_output.hpp"

#include "base/path.hpp"
#include "base/text.hpp"
#include "container/container.hpp"
#include "fs/unchanged.hpp"
#include "lists/sorted_list.hpp"
#include "record/inner_records.hpp"
#include "record/next_manifest.hpp"
#include "record/scope_change.hpp"

namespace fhash {
namespace {

void warn_of(const Verdict& verdict, const Notify& notify) {
    const char* const problem =
        verdict.record_is_damaged ? ": its record is damaged"
        : verdict.status == Status::corrupt
            ? ": is corrupt, and keeps its good digest"
            : ": has changed in a way that could be damage, so its old digest is kept";
    notify(Severity::warning, verdict.subject().path + problem);
}

}  // namespace

SumOutput::SumOutput(Executor& executor, Destination& destination, const AlgorithmList& algorithms,
                     std::string root)
    : executor_(executor),
      destination_(destination),
      algorithms_(algorithms),
      root_(std::move(root)),
      folder_(destination.output().location()) {
    if (!destination.output().is_file()) return;
    open_old();
    if (old_) {
        algorithms_ = old_->header().algorithms.followed_by(algorithms);
        damage_ = &old_->damage();
        return;
    }
    if (root_.empty()) return;
    folder_.migrate();
    damage_ = &orphaned_damage_.emplace(folder_, algorithms[0], !destination.key());
    if (!damage_->error().empty()) throw Failure(damage_->error());
}

void SumOutput::open_old() {
    const std::string& path = destination_.output().path();
    if (const auto status = status_of(path); !status && status.error().is_absence()) return;
    const auto open = [&](const Trust& trust) {
        old_ = std::make_unique<Baseline>(executor_, path, Baseline::Access::replace, trust);
    };
    try {
        try {
            const auto& key = destination_.key();
            open({key ? std::optional(key->public_key()) : std::nullopt});
        } catch (const Untrusted& failure) {
            if (failure.code() != 0 && failure.code() != ENOENT) throw;
            open({});  // none of its records will then be signed
        }
    } catch (const Failure& failure) {
        if (failure.code() == 0 && is_free_to_replace()) return;
        throw Failure(failure.what() + ("; repair " + path + ", or remove it to begin anew"));
    }
    if (old_->header().scope.paths == std::vector<std::string>{"-"}) return old_.reset();
    if (old_->root() != root_)
        throw Failure(path + " is the manifest of " + old_->root() +
                      ", so it stays as it was; remove it first");
    old_->expect_replaceable();
}

// What cannot be read as a manifest may be one that has lost its beginning.
bool SumOutput::is_free_to_replace() const {
    const std::string& path = destination_.output().path();
    if (begins_like_manifest(path) || status_of(folder_.path()) || !folder_.unmigrated().empty())
        return false;
    return root_.empty() || Input(path).peek().empty();
}

void SumOutput::expect_no_loss(const Verdict& verdict, const Scope& scope) const {
    const std::string& path = verdict.subject().path;
    const bool is_left_out = !verdict.after && status_of(join_path(root_, path));
    if (is_left_out) expect_undamaged(*old_, verdict.subject());
    if (is_left_out && !verdict.subject().is_folder() &&
        !Selection{.paths = scope.paths}.covers(path))
        throw Failure(old_->name() + " records " + path +
                      ", which these operands leave out, so nothing was written; 'fhash update "
                      "--add' takes in more, and --exclude-path leaves out");
    if (verdict.status != Status::ok && has_signature(old_->path()) &&
        !old_->header().scope.rules.empty())
        throw Failure(old_->name() + " is signed and has rules, and " + path +
                      " has changed, so nothing was written; 'fhash update --sign KEY --accept " +
                      root_ + "' takes every change");
}

std::uint64_t SumOutput::commit(const std::optional<Header>& found,
                                const std::vector<std::string>& inner, const Recording& recording) {
    std::uint64_t kept = 0;
    if (found && damage_ != nullptr) {
        if (!old_)
            heed_inner_records(executor_, root_, inner, algorithms_, destination_.key().has_value(),
                               damage_->known(), recording.known_content());
        if (old_ || !damage_->known().empty()) kept = reconcile(*found);
    } else if (found) {
        check_inner_records(executor_, root_, inner, algorithms_, [&](const KnownDamage::Row& row) {
            ++kept;
            executor_.context().notify()(Severity::warning,
                                         row.bad.path +
                                             ": differs from an inner manifest or bag; only -o "
                                             "FILE can keep it out of the record");
        });
    }
    if (old_) old_->input().close();
    // Without a manifest, there is no telling whose parity is still needed.
    recording.commit(destination_, root_,
                     old_ ? Recording::Reclaim::all : Recording::Reclaim::manifests, damage_);
    if (found) wait_for_file_times(found->created);
    return kept;
}

std::uint64_t SumOutput::reconcile(Header header) {
    const Notify& notify = executor_.context().notify();
    destination_.output().flush();
    Input written(destination_.output().temporary_path());
    ManifestReader found(written, &executor_);
    const auto old_records = [&]() -> std::unique_ptr<EntrySource> {
        if (old_) return old_->records();
        return std::make_unique<ListSource>(std::make_shared<ListSpool>(), Selection());
    };
    const AlgorithmList& old_algorithms = old_ ? old_->header().algorithms : algorithms_;
    const bool has_new_algorithms = old_algorithms != algorithms_;
    const Rule rule{.checks_records = !old_ || !old_->is_signature_checked()};
    Tally tally({}, [](const Verdict&) {});
    Comparison comparison(executor_,
                          {.algorithms = old_algorithms,
                           .rule = rule,
                           .damage = &damage_->known(),
                           .keeps =
                               [&](const Verdict& verdict) {
                                   return has_new_algorithms || UpdatePlan::changes_record(verdict);
                               }},
                          tally);
    const auto records = old_records();
    comparison.compare(*records, found);
    if (old_)
        heed_records_of_new_files(executor_, root_, comparison, old_algorithms,
                                  destination_.key().has_value(), damage_->known());
    const MoveTracer& verdicts = comparison.trace_moves(*records);
    damage_->save();

    UpdatePlan plan({rule});
    for (std::size_t i = 0; old_ && i < verdicts.verdict_count(); ++i)
        plan.survey(verdicts.verdict(i));
    std::optional<Verdict> top;
    if (old_ && old_->header().top && header.top)
        top = judge_root(*old_->header().top, header.top, rule, "");
    const NextManifest next(
        executor_, verdicts, top,
        [&](Verdict verdict, const DecisionSink& take) { plan.decide(std::move(verdict), take); },
        damage_->known());
    std::uint64_t kept = 0;
    bool keeps_any = false;
    next.for_each([&](const Decision& decision) {
        keeps_any |= decision.report.refused ||
                     (decision.report.before && decision.report.status == Status::unreadable);
        if (old_) expect_no_loss(decision.report, header.scope);
        if (!decision.report.refused) return;
        ++kept;
        warn_of(decision.report, notify);
    });

    if (old_) {
        const Header& old = old_->header();
        if (next.keeps_a_damaged_record())
            throw Failure(old_->name() +
                          " is damaged, so nothing was written; 'fhash repair' may restore it, or "
                          "'update --accept PATH' records a file as it is now");
        if (keeps_any && destination_.key() && !old_->is_signature_checked())
            throw Untrusted(old_->name() +
                            " is not signed by this key, so the digests kept from it cannot be "
                            "signed; nothing was written");
        if (!Container::is_at(root_)) next.guard_deletions(TreeCheck(*old_, ""), {}, std::nullopt);
        Provenance provenance{.by = {"sum"}, .scope = scope_changes(old.scope, header.scope)};
        if (has_new_algorithms)
            provenance.scope.push_back("changed the algorithms to " + algorithms_.names());
        const bool differs = next.differs() || has_new_algorithms || header.scope != old.scope ||
                             header.parity != old.parity;
        header.generation = old.generation + (differs ? 1 : 0);
        header.unknown = old.unknown;
        header.history = differs ? next.write_history(folder_, old, provenance) : old.history;
    }
    next.settle_damage();
    destination_.start_over();
    next.write(*old_records(), header, destination_.output());
    return kept;
}

}  // namespace fhash
