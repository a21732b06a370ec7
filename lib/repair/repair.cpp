#include "repair/repair.hpp"

#include "base/path.hpp"
#include "base/text.hpp"
#include "baseline/mount_guard.hpp"
#include "baseline/scrub_state.hpp"
#include "compare/made_up_modes.hpp"
#include "compare/mtimes.hpp"
#include "entry/content.hpp"
#include "repair/content_repair.hpp"
#include "repair/decision.hpp"
#include "repair/earlier_generation.hpp"
#include "repair/manifest_repair.hpp"
#include "repair/missing_folders.hpp"
#include "repair/parity_repair.hpp"
#include "repair/replacement.hpp"
#include "sign/signature.hpp"

namespace fhash {
namespace repair {
namespace {

std::unique_ptr<ParityRepair> open_parity(const TreeCheck& check, const RepairRequest& request) {
    if (!check.baseline.header().parity) return nullptr;
    if (parity::is_supported() || request.from.empty())
        return std::make_unique<ParityRepair>(check, request.dry_run);
    check.baseline.notify()(Severity::warning,
                            "this fhash was built without ISA-L, so it uses only the copies");
    return nullptr;
}

/// Finds all the damage, and only then mends it.
class Repairer {
public:
    Repairer(const RepairRequest& request, TreeCheck& check, Copies& copies,
             DamagedFolder& damaged_folder, Tally& tally, RepairResult& result)
        : request_(request),
          check_(check),
          baseline_(check.baseline),
          notify_(baseline_.notify()),
          known_(baseline_.damage().known()),
          copies_(copies),
          damaged_folder_(damaged_folder),
          tally_(tally),
          result_(result),
          only_("--only", request.only),
          parity_(open_parity(check, request)),
          contents_(request, check, copies, damaged_folder, parity_store()) {}

    /// `rebuilt` is RepairedManifest::content, or null.
    void run(const Entry* rebuilt) {
        check_.own_files.includes_leftovers = true;
        check_.own_files.on_leftover = [this](const std::string& path) { leftovers_.insert(path); };
        const auto latest = baseline_.records();
        latest->tolerate_damage(notify_);
        find_damage(*latest);
        save_damage();
        const bool does_all = request_.only.empty() && !latest->is_damaged();
        if (parity_ && does_all) parity_->audit(rebuilt);
        if (request_.only.empty()) reporting_failure([&] { mend_history(); });

        if (!damaged_.empty()) mend_all(earlier_ ? static_cast<EntrySource&>(*earlier_) : *latest);
        // While damage is left, one of them may be what mends it.
        if (!request_.dry_run && result_.damage_left == 0) remove_leftovers(leftovers_, notify_);
        save_damage();
        if (without_owner_ > 0)
            notify_(Severity::warning, "only root could give " + counted(without_owner_, "path") +
                                           " the recorded owner, and with it any setuid bit");
        if (!parity_) return;
        parity_->repair_files(std::bind_front(&Repairer::report, this));
        if (result_.damage_left == 0)
            parity_->repair_rest(std::bind_front(&Repairer::report, this));
    }

private:
    const parity::Store* parity_store() const { return parity_ ? &parity_->store() : nullptr; }

    void save_damage() {
        if (!request_.dry_run) baseline_.damage().try_to_save(notify_, true);
    }

    void select_known_damage() {
        const ScrubState state =
            ScrubState::read_of_tree(request_.state, check_.root, baseline_.header().root);
        state.tell_rot(known_, baseline_.header().algorithms[0], KnownDamage::State::past,
                       !request_.trust.key);
        std::set<std::string> paths;
        for (const auto& [key, seen] : state.damage)
            paths.insert(key.substr(0, key.find_last_not_of('/') + 1));
        known_.for_each([&](const KnownDamage::Row& row) {
            if (known_.concerns(row.bad.path)) paths.insert(row.bad.path);
        });
        std::erase_if(paths,
                      [&](const std::string& path) { return !check_.selection.covers(path); });
        check_.selection = {.paths = {{paths.begin(), paths.end()}}, .recursive = false};
    }

    void find_damage(ManifestReader& latest) {
        check_.selection.paths = only_.resolve(check_.root);
        if (!request_.state.empty()) select_known_damage();
        if (request_.on_start) request_.on_start(check_);
        Tally findings({}, std::bind_front(&Repairer::sort_finding, this));
        allow_for_made_up_modes(check_.rule, check_.root, notify_);
        Comparison::Options options = check_.options();
        options.parity = parity_ ? &parity_->judge() : nullptr;
        options.diagnoses = false;
        options.named = &only_;
        if (request_.generation) {
            earlier_.emplace(check_, *request_.generation).compare(std::move(options), findings);
        } else {
            Comparison comparison(baseline_.executor(), std::move(options), findings);
            check_.compare(comparison, latest, notify_);
            comparison.finish(latest);
        }
        tally_.add_ok(findings.counts().front());
        if (request_.state.empty()) only_.expect_all_used();
        if (!request_.restores.has(Status::missing) || findings.count(Status::missing) == 0) return;
        // What is restored onto a bare mount point fills another disk.
        const MountGuard guard{
            .concerns = [](const std::string&, bool is_operand) { return !is_operand; }};
        if (const std::string bare = guard.find_unmounted_folder(check_); !bare.empty())
            throw Failure(bare);
    }

    Circumstances circumstances_of(const Verdict& verdict) const {
        const Entry& subject = verdict.subject();
        Circumstances circumstances{
            .restores = request_.restores,
            .is_superseded = earlier_ && earlier_->superseding(verdict),
            .is_named = only_.names(subject.path),
            .is_off_limits = verdict.borrows_record && contents_.is_off_limits(subject.location)};
        if (!verdict.before || verdict.before->checksums.empty()) return circumstances;
        circumstances.is_known_rot = circumstances.is_superseded &&
                                     known_.evidence_on(&*verdict.before, subject).is_known_rot;
        const auto rot = known_.damage_like(*verdict.before);
        circumstances.record_is_rot = rot && rot->state != KnownDamage::State::held &&
                                      rot->bad.path == verdict.before->path &&
                                      verdict.before->size != 0U && !is_proven_damage(verdict);
        return circumstances;
    }

    void sort_finding(Verdict verdict) {
        if (verdict.status == Status::ok) return;
        if (verdict.parity_of) return parity_->add(verdict);
        if (verdict.after) copies_.add_whole(verdict.after->checksums, verdict.after->location);
        if (verdict.before && verdict.status == Status::metadata &&
            is_unfinished_folder(verdict.subject().type, verdict.subject().mode.value_or(0)) &&
            request_.restores.has(Status::missing))
            return damaged_.add(verdict);

        const Circumstances circumstances = circumstances_of(verdict);
        if (circumstances.is_superseded && !circumstances.is_known_rot) {
            if (verdict.status == Status::corrupt) verdict.status = Status::modified;
            verdict.change = ChangeKind::edit;
        } else if (earlier_ && !circumstances.is_superseded && verdict.changes.content &&
                   !verdict.record_is_damaged) {
            known_.note(verdict);
        }
        const Decision decision = decide(verdict, circumstances);
        if (!decision.reason.empty())
            notify_(decision.severity,
                    verdict.subject().path + ": " + std::string(decision.reason));
        switch (decision.action) {
            case Action::mend: return damaged_.add(verdict);
            case Action::leave:
                verdict.refused = verdict.is_held();
                return report(std::move(verdict), false);
            case Action::skip:
                ++result_.skipped;
                if (verdict.status == Status::missing) missing_.insert(key_of(verdict.subject()));
        }
    }

    std::uint64_t key_of(const Entry& entry) const {
        return content_key_of(entry, baseline_.header().algorithms[0]);
    }

    void mend_history() {
        for (Verdict& verdict :
             repair_history(check_, copies_, parity_store(), damaged_folder_, request_.dry_run)) {
            const bool is_repaired = verdict.damage != nullptr;
            if (is_repaired && parity_) parity_->check_mended(verdict);
            report(std::move(verdict), is_repaired);
        }
    }

    Damage mend_content(const Verdict& verdict, Entry recorded) {
        // With the mtime of the latest record, the earlier content would look like rot of it.
        const auto latest = earlier_ ? earlier_->superseding(verdict) : std::nullopt;
        const auto mtime = recorded.mtime ? recorded.mtime : verdict.subject().mtime;
        if (latest && latest->mtime && mtime && is_same_moment(*latest->mtime, *mtime))
            recorded.mtime = Timestamp::now();

        Damage damage = contents_.mend(verdict, recorded);
        if (!damage.is_repairable) return damage;
        if (latest) ++result_.rolled_back;
        if (verdict.after) known_.mended(*verdict.after);
        if (parity_) parity_->check_mended(verdict);
        if (verdict.after && verdict.after->size > 0U && missing_.contains(key_of(*verdict.after)))
            notify_(Severity::warning,
                    verdict.after->path +
                        ": held the content of a missing file; --restore missing "
                        "takes that from " +
                        damaged_folder_.path());
        return damage;
    }

    Damage restore(const Verdict& verdict, const Entry& recorded, MissingFolders& folders) {
        if (const auto parent =
                verdict.after ? std::nullopt : folders.missing_parent(recorded.path)) {
            mend(judge({.before = parent}, {}), folders);
            folders.missing_parent(recorded.path);  // throws if that has failed
        }
        if (!recorded.checksums.empty()) return mend_content(verdict, recorded);
        if (recorded.is_folder()) {
            folders.restore(recorded, verdict.after.has_value());
        } else if (recorded.type != FileType::symlink) {
            return {};
        } else if (!request_.dry_run) {
            make_folder_or_link(recorded, Location::below(check_.root, recorded.path));
        }
        return {.is_repairable = true};
    }

    void mend(Verdict verdict, MissingFolders& folders) {
        Entry recorded = verdict.before.value_or(Entry());
        const bool restores_owner = !verdict.after || recorded.is_folder() ||
                                    (request_.restores.has(Status::modified) &&
                                     (verdict.changes.uid || verdict.changes.gid));
        const bool lacks_owner = restores_owner && drop_foreign_owner(recorded);
        Damage damage;
        reporting_failure([&] { damage = restore(verdict, recorded, folders); });
        const bool is_repaired = damage.is_repairable;
        if (is_repaired && lacks_owner &&
            check_.rule.by_path.of(recorded.path, recorded.is_folder()).watch != Watch::content)
            ++without_owner_;
        if (is_repaired || !damage.ranges.empty())
            verdict.damage = std::make_shared<const Damage>(std::move(damage));
        report(std::move(verdict), is_repaired);
    }

    void mend_all(EntrySource& records) {
        contents_.find_sources(damaged_, records);
        MissingFolders folders(records, check_.root, request_.dry_run);
        const auto size_of = [](const Verdict& verdict) {
            return verdict.before ? verdict.before->size.value_or(0) : 0;
        };
        std::uint64_t total = 0;
        damaged_.for_each([&](const Verdict& verdict) { total += size_of(verdict); });
        const ReadContext& context = baseline_.executor().context();
        context.begin_phase("repairing", total);
        damaged_.for_each([&](Verdict verdict) {
            // Each version is read more than once, and then the result.
            context.begin_step(size_of(verdict), 6);
            mend(std::move(verdict), folders);
        });
        context.begin_phase("finishing", 0);
        if (request_.dry_run) return;
        for (const auto& folder : folders.restored())
            reporting_failure([&] {
                apply_folder_metadata(folder.second, Location::below(check_.root, folder.first));
            });
    }

    void reporting_failure(const std::function<void()>& action) const {
        try {
            action();
        } catch (const LeftAlone& failure) {
            notify_(Severity::warning, failure.what());
        } catch (const Failure& failure) {
            notify_(Severity::error, failure.what());
        }
    }

    void report(Verdict verdict, bool is_repaired) {
        if (is_repaired) {
            verdict.status = Status::repaired;
            verdict.changes = {};
        } else {
            ++result_.damage_left;
        }
        tally_.add(std::move(verdict));
    }

    const RepairRequest& request_;
    TreeCheck& check_;
    Baseline& baseline_;
    const Notify& notify_;
    KnownDamage& known_;
    Copies& copies_;
    DamagedFolder& damaged_folder_;
    Tally& tally_;
    RepairResult& result_;
    NamedPaths only_;
    std::unique_ptr<ParityRepair> parity_;
    ContentRepair contents_;
    std::optional<EarlierGeneration> earlier_;

    VerdictSpool damaged_;
    /// The contents of the missing files that are not to come back.
    std::unordered_set<std::uint64_t> missing_;
    std::set<std::string> leftovers_;
    std::uint64_t without_owner_ = 0;
};

}  // namespace
}  // namespace repair

void repair_tree(Executor& executor, RepairRequest request, Tally& tally, RepairResult& result) {
    const std::string operand = request.manifest;
    request.manifest = manifest_meant_by(operand);
    const auto status = status_of(request.manifest);
    const bool is_lost = operand != "-" && !status && status.error().is_absence() &&
                         status_of(std::string(parent_path(request.manifest)));
    if (!is_lost) writable_manifest(operand);
    if (!request.trust.key && has_signature(request.manifest))
        throw Untrusted(
            request.manifest +
            " is signed; give --pubkey, so that only what was signed can be put in place");
    const BaselineFolder folder(request.manifest);
    std::optional<ReplaceLock> lock;
    if (!request.dry_run) {
        lock.emplace(request.manifest);
        folder.migrate();
    }
    repair::DamagedFolder damaged_folder(request);
    repair::Copies copies(request.from, folder.manifest());

    repair::RepairedManifest repaired = repair_manifest(executor, request, copies, damaged_folder);
    for (Verdict& verdict : repaired.verdicts) tally.add(std::move(verdict));
    const auto access = request.dry_run ? Baseline::Access::read : Baseline::Access::replace;
    Baseline baseline = repaired.stand_in
                            ? Baseline(executor, operand, repaired.stand_in, request.trust)
                            : Baseline(executor, operand, access, request.trust);
    result.generation = baseline.header().generation;
    TreeCheck check(baseline, request.root);
    result.root = check.root;
    if (!request.damaged_to.empty() && damaged_folder.lies_in(check.root))
        baseline.notify()(Severity::warning,
                          damaged_folder.path() +
                              " is inside the tree, where 'fhash update' may record it; the "
                              "default folder is never recorded");
    repair::Repairer(request, check, copies, damaged_folder, tally, result)
        .run(repaired.content ? &*repaired.content : nullptr);
}

}  // namespace fhash
