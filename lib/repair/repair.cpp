#include "repair/repair.hpp"

#include "base/path.hpp"
#include "base/text.hpp"
#include "baseline/mount_guard.hpp"
#include "baseline/parity_check.hpp"
#include "baseline/scrub_state.hpp"
#include "fs/lock.hpp"
#include "repair/content_repair.hpp"
#include "repair/replacement.hpp"
#include "sign/signature.hpp"
#include "walk/named_paths.hpp"

namespace fhash {
namespace {

/// `path` need not exist yet.
bool will_lie_in(const std::string& path, const std::string& folder) {
    const auto real = real_path(path);
    if (!real)
        return parent_path(path) != path && will_lie_in(std::string(parent_path(path)), folder);
    const auto real_folder = real_path(folder);
    return real_folder && is_within(*real, *real_folder);
}

/// Where the damaged versions go.
std::string damaged_folder_of(const RepairRequest& request) {
    if (request.damaged_to.empty())
        return BaselineFolder(request.manifest)[BaselineFolder::Part::damaged];
    for (const std::string& copy : request.from) {
        if (will_lie_in(normal_path(request.damaged_to), copy))
            throw Failure("--damaged-to " + request.damaged_to + " is inside the copy " + copy +
                          ", which is never written");
    }
    return normal_path(request.damaged_to);
}

class Repairer {
public:
    Repairer(Executor& executor, const RepairRequest& request, TreeCheck check,
             std::string damaged_folder, Tally& tally, RepairResult& result)
        : executor_(executor),
          notify_(executor.context().notify()),
          request_(request),
          check_(std::move(check)),
          baseline_(check_.baseline),
          tally_(tally),
          result_(result),
          contents_(executor, request, check_, std::move(damaged_folder)) {
        const ParityShare share = baseline_.header().parity;
        if (!share) return;
        if (!parity::is_supported() && !request.from.empty()) {
            notify_(Severity::warning,
                    "this fhash was built without ISA-L, so it uses only the copies");
            return;
        }
        keeper_ = std::make_unique<ParityKeeper>(executor, baseline_.folder(), share, true);
        parity_ = std::make_unique<ParityCheck>(check_, keeper_->store());
    }

    void run() {
        const auto records = baseline_.records();
        find_damage(*records);
        if (!request_.dry_run) baseline_.damage().try_to_save(notify_, true);
        if (!request_.dry_run && !files_.empty() && request_.damaged_to.empty())
            baseline_.folder().create();
        if (!files_.empty()) contents_.find_sources(files_);
        for (Verdict& verdict : files_) mend(verdict);
        for (auto folder = new_folders_.rbegin(); folder != new_folders_.rend(); ++folder)
            reporting_failure([&] {
                repair::apply_folder_metadata(*folder, Location::below(check_.root, folder->path));
            });
        if (without_owner_ > 0)
            notify_(Severity::warning, "only root could give " + counted(without_owner_, "path") +
                                           " the recorded owner, and with it any setuid bit");
        if (!request_.dry_run) baseline_.damage().try_to_save(notify_, true);
        if (keeper_) repair_parity(!records->is_damaged());
        if (!request_.dry_run) baseline_.folder().remove_if_empty();
    }

private:
    void select_known_damage() {
        const ScrubState state =
            ScrubState::read_of_tree(request_.state, check_.root, baseline_.header().root);
        KnownDamage& known = baseline_.damage().known();
        state.tell_rot(known, baseline_.header().algorithms[0], KnownDamage::State::past,
                       !request_.trust.key);
        std::set<std::string> paths;
        for (const auto& [key, seen] : state.damage)
            paths.insert(key.substr(0, key.find_last_not_of('/') + 1));
        known.for_each([&](const KnownDamage::Row& row) {
            if (known.concerns(row.bad.path)) paths.insert(row.bad.path);
        });
        std::erase_if(paths,
                      [&](const std::string& path) { return !check_.selection.covers(path); });
        check_.selection = {.paths = {{paths.begin(), paths.end()}}, .recursive = false};
    }

    void find_damage(ManifestReader& manifest) {
        NamedPaths only("--only", request_.only);
        check_.selection.paths = only.resolve(check_.root);
        if (check_.is_copy) baseline_.damage().known().forget_paths();
        if (!request_.state.empty()) select_known_damage();
        Tally findings({}, std::bind_front(&Repairer::sort_finding, this));
        Comparison::Options options = check_.options();
        options.parity = parity_.get();
        options.diagnoses = false;
        options.named = &only;
        Comparison comparison(executor_, std::move(options), findings);
        manifest.tolerate_damage(notify_);
        check_.compare(comparison, manifest, notify_);
        comparison.finish(manifest);
        tally_.add_ok(findings.counts().front());
        if (request_.state.empty()) only.expect_all_used();
        if (!request_.restores.has(Status::missing) || findings.count(Status::missing) == 0) return;
        // What is restored onto a bare mount point fills another disk.
        const MountGuard guard{
            .concerns = [](const std::string&, bool is_operand) { return !is_operand; }};
        if (const std::string bare = guard.find_unmounted_folder(check_); !bare.empty())
            throw Failure(bare);
    }

    bool is_to_be_repaired(const Verdict& verdict) const {
        if (!verdict.before || verdict.changes.type) return false;
        const Entry& recorded = *verdict.before;
        if (verdict.status == Status::missing) return request_.restores.has(Status::missing);
        if (recorded.checksums.empty() || !verdict.after || verdict.after->access == Access::stream)
            return false;
        if (has_bad_sectors(verdict))
            return !seems_edited(recorded, *verdict.after) ||
                   request_.restores.has(Status::modified);
        if (!verdict.changes.content) return false;
        return verdict.status == Status::corrupt ||
               (verdict.status == Status::modified && request_.restores.has(Status::modified));
    }

    void sort_finding(Verdict verdict) {
        if (verdict.status == Status::ok) return;
        if (verdict.parity_of) return parity_findings_.push_back(std::move(verdict));
        if (!verdict.record_is_damaged && is_to_be_repaired(verdict))
            return files_.push_back(std::move(verdict));
        if (verdict.status == Status::unreadable && !has_bad_sectors(verdict) && !verdict.implied)
            notify_(Severity::error,
                    verdict.subject().path + ": cannot be read, so it is not known to be well");
        if (verdict.changes.type && request_.restores.has(verdict.status))
            notify_(Severity::warning,
                    verdict.subject().path +
                        ": is now of another type; move it away, and give '--restore missing'");
        verdict.refused = verdict.is_held();
        if (verdict.record_is_damaged || verdict.refused || verdict.status == Status::unreadable ||
            verdict.status == Status::corrupt || request_.restores.has(verdict.status))
            return leave(std::move(verdict));
        ++result_.other_differences;
    }

    Damage repair_content(const Verdict& verdict, const Entry& recorded) {
        Damage damage = contents_.mend(verdict, recorded, keeper_ ? &keeper_->store() : nullptr);
        if (!damage.is_repairable || request_.dry_run) return damage;
        baseline_.damage().known().mended(verdict.subject());
        if (!parity_) return damage;
        Entry mended = recorded;
        mended.location = Location::below(check_.root, verdict.subject().path);
        if (verdict.after) mended.location = verdict.after->location;
        if (const auto on_parity = parity_->judge_parity_of(recorded, mended))
            parity_findings_.push_back(*on_parity);
        return damage;
    }

    Damage restore_other(const Entry& recorded) {
        if (!recorded.is_folder() && recorded.type != FileType::symlink) return {};
        if (request_.dry_run) return {.is_repairable = true};
        repair::make_folder_or_link(recorded, Location::below(check_.root, recorded.path));
        if (recorded.is_folder()) new_folders_.push_back(recorded);
        return {.is_repairable = true};
    }

    void mend(Verdict& verdict) {
        Entry recorded = verdict.before.value_or(Entry());
        const bool restores_owner =
            !verdict.after || (request_.restores.has(Status::modified) &&
                               (verdict.changes.uid || verdict.changes.gid));
        const bool lacks_owner = restores_owner && repair::drop_foreign_owner(recorded);
        Damage damage;
        reporting_failure([&] {
            damage = recorded.checksums.empty() ? restore_other(recorded)
                                                : repair_content(verdict, recorded);
        });
        const bool is_repaired = damage.is_repairable;
        if (is_repaired && lacks_owner &&
            check_.rule.by_path.of(recorded.path, recorded.is_folder()).watch != Watch::content)
            ++without_owner_;
        if (is_repaired || !damage.ranges.empty())
            verdict.damage = std::make_shared<const Damage>(std::move(damage));
        is_repaired ? report_repaired(std::move(verdict)) : leave(std::move(verdict));
    }

    void repair_parity(bool manifest_is_whole) {
        Entries owners;
        for (const Verdict& verdict : parity_findings_) owners.push_back(*verdict.parity_of);
        std::set<std::string> failed;
        if (!request_.dry_run && !owners.empty()) {
            keeper_->create();
            for (const Entry& entry : keeper_->make_for(std::move(owners), true))
                failed.insert(entry.path);
            keeper_->store().commit();
        }
        for (Verdict& verdict : parity_findings_)
            failed.contains(verdict.parity_of->path) ? leave(std::move(verdict))
                                                     : report_repaired(std::move(verdict));
        if (!manifest_is_whole || !request_.only.empty() || result_.damage_left > 0) return;

        std::vector<Verdict> rest = parity_->audit();
        std::erase_if(rest, [](const Verdict& verdict) { return !verdict.parity_of; });
        if (!rest.empty() && !request_.dry_run) {
            keeper_->create();
            keeper_->complete(request_.manifest, check_.root);
            keeper_->reclaim();
        }
        for (Verdict& verdict : rest) report_repaired(std::move(verdict));
    }

    void reporting_failure(const std::function<void()>& action) const {
        try {
            action();
        } catch (const repair::LeftAlone& failure) {
            notify_(Severity::warning, failure.what());
        } catch (const Failure& failure) {
            notify_(Severity::error, failure.what());
        }
    }

    void report_repaired(Verdict verdict) {
        verdict.status = Status::repaired;
        verdict.changes = {};
        verdict.implied = false;
        tally_.add(std::move(verdict));
    }

    void leave(Verdict verdict) {
        ++result_.damage_left;
        tally_.add(std::move(verdict));
    }

    Executor& executor_;
    const Notify& notify_;
    const RepairRequest& request_;
    TreeCheck check_;
    Baseline& baseline_;
    Tally& tally_;
    RepairResult& result_;
    ContentRepair contents_;
    std::unique_ptr<ParityKeeper> keeper_;
    std::unique_ptr<ParityCheck> parity_;

    std::deque<Verdict> files_;
    std::deque<Verdict> parity_findings_;
    Entries new_folders_;
    std::uint64_t without_owner_ = 0;
};

}  // namespace

void repair_tree(Executor& executor, RepairRequest request, Tally& tally, RepairResult& result) {
    const Notify& notify = executor.context().notify();
    const std::string operand =
        std::exchange(request.manifest, writable_manifest(request.manifest));
    if (!request.trust.key && has_signature(request.manifest))
        throw Untrusted(
            request.manifest +
            " is signed; give --pubkey, so that only what was signed can be put in place");
    std::optional<ReplaceLock> lock;
    if (!request.dry_run) {
        lock.emplace(request.manifest);
        BaselineFolder(request.manifest).migrate(executor.context());
    }
    const std::string damaged_folder = damaged_folder_of(request);

    if (auto verdict = repair_manifest(executor, request, damaged_folder)) {
        tally.add(std::move(*verdict));
        if (request.dry_run)
            return notify(Severity::warning,
                          "the files can be looked at only once the manifest has been repaired");
    }
    Baseline baseline(executor, operand,
                      request.dry_run ? Baseline::Access::read : Baseline::Access::replace,
                      request.trust);
    result.generation = baseline.header().generation;
    TreeCheck check(baseline, request.root);
    result.root = check.root;
    if (!request.damaged_to.empty() && will_lie_in(damaged_folder, check.root))
        notify(Severity::warning, damaged_folder +
                                      " is inside the tree, where 'fhash update' may record it; "
                                      "the default folder is never recorded");
    Repairer(executor, request, std::move(check), damaged_folder, tally, result).run();
}

}  // namespace fhash
