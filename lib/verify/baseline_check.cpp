#include "verify/baseline_check.hpp"

#include "baseline/audit.hpp"
#include "baseline/parity_check.hpp"
#include "compare/made_up_modes.hpp"

namespace fhash {
namespace {

void audit(const TreeCheck& check, const ParityCheck* parity, Tally& tally) {
    for (Verdict& verdict : audit_history(check)) tally.add(std::move(verdict));
    if (check.baseline.is_signature_checked())
        audit_folder(check, [&](Verdict verdict) { tally.add(std::move(verdict)); });
    if (parity == nullptr) return;
    for (Verdict& verdict : parity->audit()) tally.add(std::move(verdict));
}

}  // namespace

BaselineOutcome check_baseline(TreeCheck& check, const BaselineCheck& request, Tally& tally) {
    Baseline& baseline = check.baseline;
    const Notify& notify = baseline.notify();
    if (request.content_only) check.rule.mode_and_owner = check.rule.xattrs = false;
    allow_for_made_up_modes(check.rule, check.root, notify);
    if (const std::string kept = baseline.folder()[BaselineFolder::Part::damaged]; status_of(kept))
        notify(Severity::note, kept +
                                   " holds the versions that repair has replaced; delete it once "
                                   "you have looked at them");

    const auto store = ParityCheck::open_store(baseline);
    std::optional<ParityCheck> parity;
    // A manifest is often copied without it, and the files are no worse for that.
    if (store && (store->exists() || request.scrub)) parity.emplace(check, *store);
    BaselineOutcome outcome{.has_parity = store && store->exists()};

    DamageRecord& damage = baseline.damage();
    Comparison::Options options = check.options();
    options.save_damage = [&] { damage.try_to_save(notify, false); };
    options.describes_new_files = request.describes_new_files;
    if (!request.only.empty()) options.named = &request.only;
    if (parity && outcome.has_parity) options.parity = &*parity;

    tally.begin_input();
    if (auto top = check.judge_top()) tally.add(std::move(*top));
    if (request.scrub) {
        outcome.scrub = scrub(check, std::move(options), *request.scrub, tally);
        outcome.has_entries = outcome.scrub->entries_in_manifest > 0;
    } else {
        const auto records = baseline.records();
        records->tolerate_damage(notify);
        Comparison comparison(baseline.executor(), std::move(options), tally);
        check.compare(comparison, *records, notify);
        comparison.finish(*records);
        outcome.has_entries = records->count() > 0;
    }
    damage.try_to_save(notify, true);
    if (DeferInterrupts::pending()) return outcome;

    const auto& shards = check.selection.shards;
    if (!request.only.empty() && !shards.empty())
        baseline.scan([&](const Entry& entry) { request.only.notice(entry.path); });
    if (request.only.empty() && (shards.empty() || shards[0].index == 1) && !tally.should_stop()) {
        if (store && !parity)
            notify(Severity::warning, store->folder() + " is missing; 'fhash repair' recreates it");
        audit(check, parity ? &*parity : nullptr, tally);
    }
    if (!baseline.header_error().empty() && check.rule.checks_records)
        notify(Severity::warning, baseline.header_error());
    return outcome;
}

}  // namespace fhash
