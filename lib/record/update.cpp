#include "record/update.hpp"

#include "base/path.hpp"
#include "debian/dpkg_database.hpp"
#include "fs/unchanged.hpp"
#include "record/acceptance.hpp"
#include "record/inner_records.hpp"
#include "record/new_digests.hpp"
#include "record/next_manifest.hpp"

namespace fhash {
namespace {

/// A manifest that is to be signed must be signed already: else whoever can delete a signature
/// could have anything signed.
void settle_trust(UpdateRequest& request, const std::string& manifest, const Notify& notify) {
    if (!request.output.empty()) {
        if (!request.trust.key && has_signature(manifest))
            notify(Severity::warning, "without --pubkey, " + request.output +
                                          " may inherit any tampering with " + manifest);
        return;
    }
    if (request.key && !has_signature(manifest))
        throw Untrusted(manifest +
                        " has no signature to check before signing again; 'fhash convert " +
                        manifest + " -o " + manifest + " --sign KEY' signs it as it is");
    if (request.key && !request.trust.key) request.trust.key = request.key->public_key();
    if (!request.key && !request.dry_run && has_signature(manifest))
        throw Untrusted(manifest +
                        " is signed; give --sign KEY or -o FILE, or remove its signature first");
}

void reclaim_parity(const Baseline& baseline) {
    ParityKeeper keeper(baseline.executor(), baseline.folder(), baseline.header().parity);
    if (!keeper.store().exists()) return;
    keeper.cover(baseline.path());
    keeper.reclaim();
}

/// One update, from the scan to the report.
class Updater {
public:
    /// There is no `destination` in a dry run.
    Updater(Baseline& baseline, const UpdateRequest& request, Destination* destination,
            Tally& tally)
        : baseline_(baseline),
          old_(baseline.header()),
          request_(request),
          algorithms_(old_.algorithms.followed_by(request.algorithms)),
          destination_(destination),
          tally_(tally),
          check_(baseline, request.root),
          damage_(baseline.damage().known()),
          named_("--accept", request.accept),
          acceptance_(make_acceptance()),
          plan_({check_.rule, request.add_only,
                 acceptance_ ? std::bind_front(&Acceptance::consent, acceptance_.get())
                             : decltype(UpdatePlan::Options::consent)()}) {
        check_.own_files.includes_leftovers = true;
        recording_.take_as_read(request.known_content, old_.algorithms);
        recording_.heed(&damage_);
        if (!request.scope.empty()) scope_change_.emplace(request.scope, check_);
        const ParityShare share = request.parity.value_or(old_.parity);
        if (destination == nullptr && share)
            recording_.foresee_parity(baseline.executor(), baseline.folder(), share);
        if (destination == nullptr) return;
        const BaselineFolder target(destination->output().path());
        target.leave_out_of(check_.own_files);
        if (request.resumes)
            recording_.keep_journal(target, algorithms_,
                                    request.key || has_signature(baseline.path()),
                                    baseline.notify());
        // No other run can free what the generations before the signed one have needed.
        if (old_.parity && baseline.is_signature_checked() &&
            target.manifest() == baseline.folder().draft())
            reclaim_parity(baseline);
        if (share || old_.parity)
            recording_.keep_parity(baseline.executor(), baseline.folder(), share);
    }

    const std::string& root() const { return check_.root; }

    void run(UpdateResult& result) {
        // Before the walk: a disk that goes away during it leaves its mount point in the root's
        // place.
        top_ = check_.judge_top();
        Header next_header = header_of_next();
        Comparison comparison(baseline_.executor(), comparison_options(), tally_);
        const MoveTracer& verdicts = scan(comparison);
        const std::uint64_t stale = survey(verdicts);

        const NextManifest next(baseline_.executor(), verdicts, top_,
                                std::bind_front(&Updater::decide, this), damage_);
        expect_sound_records(next);
        if (adds_digests()) expect_new_digests(next, algorithms_, tally_);
        next.guard_deletions(check_, {.concerns = std::bind_front(&Updater::guards, this)},
                             request_.max_delete);
        result.changed =
            next.differs() || header_differs(next_header) || (next.accepts_a_file() && old_.parity);
        const bool writes = result.changed || !request_.output.empty();
        result.accepts_nothing = accepts_nothing();
        result.provenance = {.by = grounds(),
                             .since = acceptance_ ? acceptance_->since() : std::nullopt,
                             .packages = track_packages(next, next_header),
                             .scope = scope_changes(old_.scope, next_header.scope)};
        if (adds_digests())
            result.provenance.scope.push_back("changed the algorithms to " + algorithms_.names());
        if (destination_ != nullptr) {
            next.settle_damage(!request_.output.empty() || baseline_.folder().is_of_draft());
            if (!writes) baseline_.damage().save();
            writes ? write(next, next_header, result.provenance)
                   : recording_.keep(baseline_.path(), check_.root);
            recording_.finish();
        }
        if (writes) result.generation = next_header.generation;
        report(next, result);
        result.refused = std::max(result.refused, stale);
    }

private:
    std::unique_ptr<Acceptance> make_acceptance() {
        check_.is_packaged = packaged_paths(check_.root, baseline_.notify());
        if (!request_.accept_since.empty())
            return accept_since(request_.accept_since, request_.accepts_packages, check_);
        if (request_.accepts_packages) return accept_packages(check_);
        if (request_.accepts_copied) return accept_copied(request_.accepts_copied, check_);
        if (!named_.empty()) return accept_named(named_, check_);
        if (!request_.accept_from.empty()) return accept_reviewed(request_.accept_from, check_);
        return accepts_nothing() ? accept_nothing(check_) : nullptr;
    }

    bool adds_digests() const { return algorithms_ != old_.algorithms; }
    bool is_automatic() const {
        return request_.accepts_packages || !request_.accept_since.empty();
    }
    bool is_selective() const { return !named_.empty() || !request_.accept_from.empty(); }

    /// On a watched system, to sign every finding has to be asked for.
    bool accepts_nothing() const {
        return !is_automatic() && !is_selective() && !request_.accepts_copied &&
               !request_.add_only && request_.scope.empty() && !old_.scope.rules.empty() &&
               (has_signature(baseline_.path()) || baseline_.folder().is_of_draft());
    }

    std::vector<std::string> grounds() const {
        std::vector<std::string> words;
        for (const auto& [applies, word] : {std::pair(request_.accepts_packages, "packages"),
                                            std::pair(!request_.accept_since.empty(), "since"),
                                            std::pair(!named_.empty(), "name"),
                                            std::pair(!request_.accept_from.empty(), "review"),
                                            std::pair(request_.accepts_copied != nullptr, "copy"),
                                            std::pair(request_.add_only, "add-only"),
                                            std::pair(scope_change_.has_value(), "scope"),
                                            std::pair(accepts_nothing(), "none")}) {
            if (applies) words.emplace_back(word);
        }
        if (words.empty()) words.emplace_back("update");
        return words;
    }

    std::vector<PackageChange> track_packages(const NextManifest& next, Header& header) const {
        if (!DpkgDatabase::is_below(check_.root)) return {};
        PackageTracker tracker;
        next.for_each([&](const Decision& decision) {
            const Verdict& verdict = decision.report;
            const std::string& path = verdict.subject().path;
            if (verdict.refused || verdict.status == Status::unreadable)
                return tracker.note_left(path);
            if (scope_change_) return;
            if (const Entry* vacated = verdict.vacated_record())
                tracker.note_rewritten(vacated->path, false);
            const Entry* const own = verdict.own_record();
            if (own == nullptr || !verdict.after || verdict.changes.content ||
                own->mtime != verdict.after->mtime)
                tracker.note_rewritten(path, own == nullptr);
        });
        if (!DpkgDatabase::is_watched_by(header.scope)) header.packages.clear();
        return tracker.apply(header.packages, installed_packages(check_.root, header.scope));
    }

    bool takes_all() const { return (!is_selective() || named_.names(".")) && !scope_change_; }

    Header header_of_next() const {
        Header next = old_;
        if (takes_all()) next.created = began_;
        ++next.generation;
        next.algorithms = algorithms_;
        next.scope = check_.scope;
        next.parity = request_.parity.value_or(next.parity);
        if (!top_ && !check_.is_copy && (!next.top || scope_change_))
            next.top = check_.examine_top();
        if (!check_.is_copy) set_root(next, check_.root, baseline_.folder().manifest());
        return next;
    }

    bool header_differs(const Header& next) const {
        // Until a later scan is on record, each update would read those files again.
        constexpr std::uint64_t most_bytes_read_in_vain = 256 * mib;
        const bool has_new_key = request_.key && request_.trust.key &&
                                 request_.key->public_key().id() != request_.trust.key->id();
        const bool was_interrupted =
            request_.key && status_of(signature_path(baseline_.path(), next_signature_suffix));
        return next.scope != old_.scope || next.root != old_.root || next.home != old_.home ||
               next.parity != old_.parity || adds_digests() || has_new_key || was_interrupted ||
               (takes_all() && bytes_read_for_ctime_ > most_bytes_read_in_vain);
    }

    Checksums known_content(const Entry* recorded, const Entry& found) {
        const auto intact_at = acceptance_ && acceptance_->covers(found.path)
                                   ? acceptance_->intact_at(found.path)
                                   : old_.created;
        if (!intact_at) return {};
        if (recorded != nullptr && is_as_recorded(*recorded, found, *intact_at))
            return recorded->checksums;
        if (recorded != nullptr && is_as_recorded(*recorded, found, began_))
            bytes_read_for_ctime_ += std::max(found.size.value_or(0), 16 * kib);
        return recording_.look_up(found);
    }

    bool is_as_recorded(const Entry& recorded, const Entry& found, Timestamp read_at) const {
        return !adds_digests() && baseline_.vouches_for(recorded, found, read_at) &&
               (found.grows || !recording_.lacks_parity(recorded));
    }

    Comparison::Options comparison_options() {
        Comparison::Options options = check_.options();
        options.algorithms = algorithms_;
        options.reads_new_file = [this](const Entry& found) {
            return !acceptance_ || acceptance_->covers(found.path);
        };
        options.keeps = [this](const Verdict& verdict) {
            return UpdatePlan::changes_record(verdict) ||
                   (acceptance_ && acceptance_->names(verdict.subject().path));
        };
        // A rename moves the ctime, so the record is held against itself.
        if (request_.trusts_moves && !acceptance_)
            options.trusts_move = [this](const Entry& recorded) {
                return is_as_recorded(recorded, recorded, old_.created);
            };
        options.is_copied = request_.accepts_copied;
        if (!named_.empty()) options.named = &named_;
        options.consumer = &recording_;
        return options;
    }

    const MoveTracer& scan(Comparison& comparison) {
        const auto records = baseline_.records();
        check_.compare(comparison, *records, baseline_.notify(),
                       {.known_content = std::bind_front(&Updater::known_content, this)});
        named_.notice(".");
        named_.expect_all_used();
        heed_records_of_new_files(baseline_.executor(), check_.root, comparison, old_.algorithms,
                                  baseline_.is_signature_checked(), damage_,
                                  request_.known_content);
        const MoveTracer& verdicts = comparison.trace_moves(*records);
        if (destination_ != nullptr) baseline_.damage().save();
        return verdicts;
    }

    std::uint64_t survey(const MoveTracer& verdicts) {
        for (std::size_t i = 0; check_.is_copy && i < verdicts.verdict_count(); ++i) {
            const Verdict verdict = verdicts.verdict(i);
            keeps_mtimes_ |= verdict.is_held() && verdict.evidence.folder_lost_mtimes;
        }
        if (acceptance_) {
            return acceptance_->survey([&](const VerdictSink& take) {
                if (old_.top) take(top_.value_or(Verdict{{old_.top, old_.top}}));
                for (std::size_t i = 0; i < verdicts.verdict_count(); ++i)
                    plan_.for_each_end(verdicts.verdict(i), take);
            });
        }
        for (std::size_t i = 0; !scope_change_ && i < verdicts.verdict_count(); ++i)
            plan_.survey(verdicts.verdict(i));
        return 0;
    }

    void decide(Verdict verdict, const DecisionSink& sink) const {
        const DecisionSink take = [&](Decision decision) {
            if (adds_digests()) add_new_digests(decision);
            if (const auto& record = decision.report.before;
                keeps_mtimes_ && record && decision.entry && same_content(*record, *decision.entry))
                decision.entry->mtime = record->mtime;
            sink(std::move(decision));
        };
        if (!scope_change_) return plan_.decide(std::move(verdict), take);
        plan_.for_each_end(std::move(verdict), [&](Verdict end) {
            take(scope_change_->decide(std::move(end), plan_));
        });
    }

    /// To name a folder is to say that its files are gone for good.
    bool guards(const std::string& folder, bool is_operand) const {
        return !is_selective() ||
               (!is_operand && acceptance_->covers(folder) && !named_.names(folder));
    }

    /// A new generation would seal the damage, and free the parity that could mend it.
    void expect_sound_records(const NextManifest& next) {
        if (!next.keeps_a_damaged_record()) return;
        next.for_each([&](Decision decision) {
            if (decision.report.record_is_damaged) tally_.add(std::move(decision.report));
        });
        throw Failure(baseline_.name() +
                      " is damaged, so nothing was written; 'fhash repair' may restore it, "
                      "or --accept PATH records a file as it is now");
    }

    void write(const NextManifest& next, Header header, const Provenance& provenance) {
        if (request_.keeps_history) {
            header.history = next.write_history(baseline_.folder(), old_, provenance);
        } else if (next.differs()) {
            header.history.since = header.generation;
            header.history.start = header.history.bytes;
        }
        // It may be used where it is written, and is to take the manifest's place.
        const std::string& place = baseline_.folder().manifest();
        const std::string written = destination_->output().location();
        if (parent_path(written) != parent_path(place)) {
            header.root = recorded_root(header, place);
            header.home = parent_path(place);
            header.drafted_in = parent_path(written);
        }
        next.write(*baseline_.records(), header, destination_->output());
        baseline_.input().close();
        recording_.commit(
            *destination_, check_.root,
            request_.output.empty() ? Recording::Reclaim::all : Recording::Reclaim::nothing,
            &baseline_.damage());
        if (request_.output.empty()) request_.trust.remember_generation(header.generation);
        wait_for_file_times(began_);
    }

    void report(const NextManifest& next, UpdateResult& result) {
        next.for_each([&](Decision decision) {
            Verdict& verdict = decision.report;
            if (scope_change_) scope_change_->count(decision);
            // A reviewer has seen the other findings, and left them.
            const bool is_reviewed =
                !request_.accept_from.empty() && !acceptance_->covers(verdict.subject().path);
            if (!decision.is_reported && acceptance_ && verdict.status == Status::corrupt)
                baseline_.notify()(
                    Severity::warning,
                    verdict.subject().path + ": is corrupt, and keeps its good digest");
            if (!decision.is_reported || is_reviewed) return;
            verdict.awaits_review = verdict.refused && (is_automatic() || result.accepts_nothing);
            verdict.is_explained = is_automatic() && !verdict.refused &&
                                   verdict.status != Status::ok &&
                                   verdict.status != Status::unreadable;
            result.explained += verdict.is_explained ? 1 : 0;
            result.refused += verdict.refused && verdict.status != Status::corrupt ? 1 : 0;
            const bool is_copied = verdict.after && request_.accepts_copied &&
                                   request_.accepts_copied(verdict.after->path);
            result.held += verdict.refused && (verdict.is_held() || is_copied) ? 1 : 0;
            tally_.add(std::move(verdict));
        });
        if (scope_change_) scope_change_->report();
    }

    Baseline& baseline_;
    const Header& old_;
    const UpdateRequest& request_;
    AlgorithmList algorithms_;
    Destination* destination_;
    Tally& tally_;
    Timestamp began_ = creation_time();
    TreeCheck check_;
    KnownDamage& damage_;
    NamedPaths named_;
    std::unique_ptr<Acceptance> acceptance_;  // optional
    std::optional<ScopeChange> scope_change_;
    UpdatePlan plan_;
    Recording recording_;
    std::optional<Verdict> top_;
    /// The damage record knows no path of a copy, so only the old mtimes can go on holding a file.
    bool keeps_mtimes_ = false;
    std::atomic<std::uint64_t> bytes_read_for_ctime_{0};
};

}  // namespace

void update(Executor& executor, UpdateRequest request, Tally& tally, UpdateResult& result) {
    const Notify& notify = executor.context().notify();
    const std::string manifest = writable_manifest(request.manifest);
    if (const auto output = status_of(request.output);
        output && output->id == status_of(manifest).or_fail(manifest).id)
        throw Failure("-o " + request.output + " is the manifest itself");
    settle_trust(request, manifest, notify);
    if (request.dry_run) request.trust.generation_file.clear();

    // Before reading, so that the lock covers that too.
    std::optional<Destination> destination;
    if (!request.dry_run)
        destination.emplace(request.output.empty() ? manifest : request.output, request.key,
                            notify);
    if (destination && !destination->output().is_file())
        throw Failure(destination->output().path() + " is standard output, or not a regular file");
    const auto access =
        request.output.empty() ? Baseline::Access::replace : Baseline::Access::write;
    Baseline baseline(executor, request.manifest, request.dry_run ? Baseline::Access::read : access,
                      request.trust);
    result.generation = baseline.header().generation;
    baseline.expect_replaceable();
    if (destination) destination->expect_signable(baseline.header().algorithms);
    if (!baseline.header().scope.shard.is_whole())
        throw Failure(manifest +
                      ": a shard cannot follow moves; join the shards with 'fhash convert' first");

    Updater updater(baseline, request, destination ? &*destination : nullptr, tally);
    result.root = updater.root();
    updater.run(result);
}

}  // namespace fhash
