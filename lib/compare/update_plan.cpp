#include "compare/update_plan.hpp"

#include "compare/judge.hpp"

namespace fhash {
namespace {

bool is_closed_folder(const Verdict& verdict) {
    return !verdict.before && verdict.after && verdict.after->is_folder() &&
           !verdict.after->error.empty();
}

}  // namespace

bool UpdatePlan::changes_record(const Verdict& verdict) {
    if (verdict.status != Status::ok || !verdict.before || !verdict.after) return true;
    const auto facts = [](const Entry& entry) {
        return std::tie(entry.corrupt, entry.size, entry.mtime, entry.mode, entry.uid, entry.gid);
    };
    return facts(*verdict.before) != facts(*verdict.after);
}

void UpdatePlan::survey(const Verdict& verdict) {
    if (!accepts_damage_ && closed_folder_.empty() && is_closed_folder(verdict))
        closed_folder_ = verdict.subject().path;
}

UpdatePlan::Decision UpdatePlan::decide(Verdict verdict) const {
    // What is missing may have moved into a new folder that cannot be read. Until it can, neither
    // the folder nor the deletions are recorded.
    if (!closed_folder_.empty() && is_closed_folder(verdict))
        return {std::nullopt, std::move(verdict)};
    if (!verdict.after) {
        if (closed_folder_.empty()) return {std::nullopt, std::move(verdict)};
        Entry kept = verdict.subject();
        verdict.after = Entry{.path = kept.path,
                              .type = kept.type,
                              .error = "kept, as it may have moved into " + closed_folder_};
        return {std::move(kept), judge(std::move(verdict), {})};
    }
    Entry entry = *verdict.after;
    if (!verdict.before || verdict.changes.type) return {std::move(entry), std::move(verdict)};

    const Entry& before = *verdict.before;
    entry.unknown = before.unknown;
    if (!entry.error.empty()) {  // what could not be read stays as it was recorded
        entry = before;
        entry.path = verdict.after->path;
    } else if (!before.error.empty()) {  // read for the first time
        verdict.status = Status::added;
    } else if (verdict.status == Status::corrupt && accepts_damage_) {
        verdict.status = Status::modified;
    } else if (verdict.status == Status::corrupt) {
        entry.checksums = before.checksums;
        entry.size = before.size;
        entry.mtime = before.mtime;
        entry.corrupt = true;
    }
    return {std::move(entry), std::move(verdict)};
}

}  // namespace fhash
