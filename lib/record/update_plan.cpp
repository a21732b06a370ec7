#include "record/update_plan.hpp"

#include "entry/record_check.hpp"

namespace fhash {
namespace {

bool is_closed_folder(const Verdict& verdict) {
    return !verdict.before && verdict.after && verdict.after->is_folder() &&
           !verdict.after->error.empty();
}

/// The record as it was, but where the file is now.
Entry carried_over(Entry recorded, const Entry& found) {
    if (recorded.path != found.path) recorded.check_error &= ~check_part::path;
    recorded.path = found.path;
    return recorded;
}

Decision refuse(Verdict verdict) {
    verdict.refused = true;
    return {.report = std::move(verdict), .keeps_record = true};
}

Decision record_as_found(Verdict verdict) {
    std::optional<Entry> entry = verdict.after;
    if (entry) entry->corrupt = false;
    if (entry && verdict.before && !verdict.changes.type) entry->unknown = verdict.before->unknown;
    if (verdict.status == Status::corrupt) verdict.status = Status::modified;
    if (verdict.borrows_record) {
        verdict.before = verdict.overwritten ? std::optional(*verdict.overwritten) : std::nullopt;
        verdict = judge({std::move(verdict.before), entry, false, false, {.has_moved_here = true}},
                        {.checks_records = false});
    }
    verdict.change = ChangeKind::edit;
    verdict.record_is_damaged = false;
    return {std::move(entry), std::move(verdict)};
}

}  // namespace

bool UpdatePlan::changes_record(const Verdict& verdict) {
    if (verdict.status != Status::ok || !verdict.before || !verdict.after) return true;
    const auto facts = [](const Entry& entry) {
        return std::tie(entry.path, entry.corrupt, entry.is_mount, entry.size, entry.mtime,
                        entry.mode, entry.uid, entry.gid, entry.xattrs, entry.check_error,
                        entry.flags, entry.nlink, entry.is_packaged, entry.checksums, entry.target);
    };
    return facts(*verdict.before) != facts(*verdict.after);
}

void UpdatePlan::survey(const Verdict& verdict) {
    if (!options_.consent && closed_folder_.empty() && is_closed_folder(verdict))
        closed_folder_ = verdict.subject().path;
}

void UpdatePlan::for_each_end(Verdict verdict, const VerdictSink& take) const {
    const Entry* const vacated = verdict.vacated_record();
    if (vacated == nullptr || verdict.record_is_damaged) return take(std::move(verdict));
    take(judge({.before = *vacated}, options_.rule));
    if (!verdict.changes.content || verdict.status == Status::unreadable)
        return take(judge({.after = std::move(verdict.after)}, options_.rule));
    verdict.borrows_record = true;
    take(std::move(verdict));
}

void UpdatePlan::decide(Verdict verdict, const DecisionSink& take) const {
    if (!options_.consent) return take(decide(std::move(verdict), Consent::usual));
    std::vector<std::pair<Verdict, Consent>> ends;
    for_each_end(verdict, [&](Verdict end) {
        const Consent consent = options_.consent(end);
        ends.emplace_back(std::move(end), consent);
    });
    const auto stance = [](Consent consent) { return std::min(consent, Consent::usual); };
    if (stance(ends.front().second) == stance(ends.back().second))
        return take(decide(std::move(verdict), ends.back().second));
    for (auto& [end, consent] : ends) take(decide(std::move(end), consent));
}

Decision UpdatePlan::decide_missing(Verdict verdict) const {
    const bool was_free_to_go = verdict.status == Status::ok;
    if (options_.add_only && !was_free_to_go) return refuse(std::move(verdict));
    if (closed_folder_.empty() || was_free_to_go) return {std::nullopt, std::move(verdict)};
    verdict.after = Entry{.path = verdict.subject().path,
                          .type = verdict.subject().type,
                          .error = "kept, as it may have moved into " + closed_folder_};
    return {.report = judge(std::move(verdict), {}), .keeps_record = true};
}

Decision UpdatePlan::decide(Verdict verdict, Consent consent) const {
    if (consent == Consent::unasked ||
        (consent == Consent::refused && verdict.status != Status::ok)) {
        Decision decision = refuse(std::move(verdict));
        decision.is_reported = consent == Consent::refused;
        return decision;
    }
    // What is missing may have moved into a new folder that cannot be read. Until it can, neither
    // the folder nor the deletions are recorded.
    if (!closed_folder_.empty() && is_closed_folder(verdict))
        return {std::nullopt, std::move(verdict)};
    if (!verdict.after && verdict.is_held() && consent != Consent::file_named)
        return refuse(std::move(verdict));
    if (!verdict.after) return decide_missing(std::move(verdict));
    const Entry& found = *verdict.after;

    if (verdict.status == Status::unreadable && verdict.before) {
        if (!found.error.empty()) return {carried_over(*verdict.before, found), std::move(verdict)};
        verdict.status = Status::added;  // it has been read for the first time
    }
    if (consent == Consent::file_named) {
        Decision decision = record_as_found(std::move(verdict));
        decision.accepted = true;
        return decision;
    }
    if (verdict.record_is_damaged || verdict.change == ChangeKind::suspect)
        return refuse(std::move(verdict));
    const bool is_rot = verdict.status == Status::corrupt;
    const bool is_held = verdict.change == ChangeKind::held && consent != Consent::folder_named;
    const bool is_barred = options_.add_only && verdict.changes != Changes();
    if (!is_rot && !is_held && !is_barred) return record_as_found(std::move(verdict));
    if (!verdict.before || verdict.changes.type || (options_.add_only && verdict.overwritten))
        return refuse(std::move(verdict));

    // The record follows its file. The mark is for whoever has only the manifest.
    Entry kept = carried_over(*verdict.before, found);
    kept.corrupt |= is_rot;
    verdict.refused = true;
    return {std::move(kept), std::move(verdict)};
}

}  // namespace fhash
