#include "compare/update_plan.hpp"

#include "compare/judge.hpp"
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

Entry marked_corrupt(Entry found, const Entry& recorded) {
    found.checksums = recorded.checksums;
    found.size = recorded.size;
    found.mtime = recorded.mtime;
    found.corrupt = true;
    return found;
}

UpdatePlan::Decision refused(Entry kept, Verdict verdict) {
    verdict.refused = true;
    return {std::move(kept), std::move(verdict)};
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

UpdatePlan::Decision UpdatePlan::accept(Verdict verdict) {
    // What could not be read has nothing to put in the record's place.
    if (verdict.status == Status::unreadable && verdict.before && verdict.after &&
        !verdict.after->error.empty())
        return {carried_over(*verdict.before, *verdict.after), std::move(verdict)};
    std::optional<Entry> entry = verdict.after;
    if (entry && verdict.before && !verdict.changes.type) entry->unknown = verdict.before->unknown;
    if (verdict.status == Status::corrupt) verdict.status = Status::modified;
    verdict.record_is_damaged = false;
    return {std::move(entry), std::move(verdict), true};
}

UpdatePlan::Decision UpdatePlan::refuse(Verdict verdict) {
    verdict.refused = true;
    if (verdict.has_moved() || verdict.changes.type)
        return {.report = std::move(verdict), .keeps_record = true};
    std::optional<Entry> entry = verdict.before;
    return {std::move(entry), std::move(verdict)};
}

void UpdatePlan::survey(const Verdict& verdict) {
    if (!options_.choose && closed_folder_.empty() && is_closed_folder(verdict))
        closed_folder_ = verdict.subject().path;
    if (!verdict.before || !verdict.after || !verdict.before->mtime ||
        verdict.status == Status::unreadable)
        return;
    ++(verdict.changes.content                         ? edited_
       : verdict.before->mtime != verdict.after->mtime ? touched_
                                                       : unchanged_);
}

bool UpdatePlan::mtimes_were_lost() const {
    return touched_ >= 3 && touched_ >= 3 * (edited_ + unchanged_);
}

UpdatePlan::Decision UpdatePlan::decide_missing(Verdict verdict) const {
    Entry kept = verdict.subject();
    const bool was_free_to_go = verdict.status == Status::ok;
    if (options_.add_only && !was_free_to_go) return refused(std::move(kept), std::move(verdict));
    if (closed_folder_.empty() || was_free_to_go) return {std::nullopt, std::move(verdict)};
    verdict.after = Entry{.path = kept.path,
                          .type = kept.type,
                          .error = "kept, as it may have moved into " + closed_folder_};
    return {std::move(kept), judge(std::move(verdict), {})};
}

UpdatePlan::Decision UpdatePlan::decide(Verdict verdict) const {
    if (auto chosen = options_.choose ? options_.choose(verdict) : std::nullopt)
        return std::move(*chosen);
    // What is missing may have moved into a new folder that cannot be read. Until it can, neither
    // the folder nor the deletions are recorded.
    if (!closed_folder_.empty() && is_closed_folder(verdict))
        return {std::nullopt, std::move(verdict)};
    if (!verdict.after) return decide_missing(std::move(verdict));
    Entry entry = *verdict.after;
    if (verdict.record_of_link) {
        entry = marked_corrupt(std::move(entry), *verdict.record_of_link);
        return refused(std::move(entry), std::move(verdict));
    }
    if (!verdict.before) return {std::move(entry), std::move(verdict)};

    const Entry& before = *verdict.before;
    const Changes changes = verdict.changes;
    if (!changes.type) entry.unknown = before.unknown;
    if (verdict.status == Status::unreadable) {
        if (!entry.error.empty()) return {carried_over(before, entry), std::move(verdict)};
        verdict.status = Status::added;  // it has been read for the first time
        return {std::move(entry), std::move(verdict)};
    }
    if (verdict.status == Status::corrupt && !verdict.record_is_damaged) {
        entry = marked_corrupt(std::move(entry), before);
        return refused(std::move(entry), std::move(verdict));
    }
    if ((verdict.record_is_damaged || options_.add_only) && changes != Changes()) {
        verdict.refused = true;
        if (changes.type) return {.report = std::move(verdict), .keeps_record = true};
        return {carried_over(before, entry), std::move(verdict)};
    }
    if (changes.content && before.size == entry.size && mtimes_were_lost()) {
        entry = marked_corrupt(std::move(entry), before);
        Decision decision = refused(std::move(entry), std::move(verdict));
        decision.is_held_back = true;
        return decision;
    }
    return {std::move(entry), std::move(verdict)};
}

}  // namespace fhash
