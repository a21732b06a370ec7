#include "repair/decision.hpp"

#include "baseline/parity_check.hpp"

namespace fhash::repair {
namespace {

constexpr Decision held_change{Action::leave,
                               "has changed, and that may be damage; 'fhash update --accept' "
                               "keeps the change, and --restore modified undoes it"};
constexpr Decision held_new_file{
    Action::leave, "may be a copy of a damaged file; 'fhash update --accept' keeps it"};

Decision put_back(const Circumstances& circumstances) {
    if (!circumstances.record_is_rot) return {Action::mend};
    return {Action::leave, "the recorded content is known to be corrupt, so it is not put back"};
}

Decision decide_on_content(const Verdict& verdict, const Circumstances& circumstances) {
    if (verdict.borrows_record && circumstances.is_off_limits)
        return {Action::leave,
                "is corrupt, but is inside a --from copy or the folder of damaged versions, which "
                "repair never changes"};
    const bool is_asked_for = circumstances.restores.has(Status::modified);
    if (circumstances.is_superseded) {
        if (is_asked_for || circumstances.is_named || circumstances.is_known_rot)
            return put_back(circumstances);
        return {Action::leave,
                "has been recorded again since that generation; name it with --only, or give "
                "--restore modified"};
    }
    if (is_proven_damage(verdict)) return put_back(circumstances);
    // Nothing tells which record is this file's.
    if (verdict.change == ChangeKind::suspect && verdict.has_moved()) return held_new_file;
    if (is_asked_for) return put_back(circumstances);
    if (has_bad_sectors(verdict))
        return {Action::leave,
                "has bad sectors, but has been edited; --restore modified undoes the edit"};
    return verdict.is_held() ? held_change : Decision();
}

}  // namespace

Decision decide(const Verdict& verdict, const Circumstances& circumstances) {
    const bool is_asked_for = circumstances.restores.has(verdict.status);
    if (verdict.record_is_damaged) return {Action::leave};
    if (verdict.status == Status::missing)
        return is_asked_for ? put_back(circumstances) : Decision();
    if (verdict.status == Status::unreadable && !has_bad_sectors(verdict))
        return {Action::leave, verdict.implied ? "" : "cannot be read, so it could not be checked",
                Severity::error};
    if (verdict.changes.type && is_asked_for)
        return {Action::leave, "is now of another type; move it away, and give --restore missing"};
    if ((verdict.changes.content || has_bad_sectors(verdict)) && verdict.before &&
        !verdict.before->checksums.empty() && verdict.subject().access != Access::stream)
        return decide_on_content(verdict, circumstances);
    if (verdict.status == Status::corrupt)
        return {Action::leave,
                "an update recorded it when it was already corrupt; 'fhash log' shows when, and "
                "--generation restores an earlier version"};
    if (verdict.is_held()) return held_new_file;
    if (circumstances.is_superseded && circumstances.is_named && !verdict.before)
        return {Action::leave, "that generation has no record of it"};
    return {is_asked_for ? Action::leave : Action::skip};
}

}  // namespace fhash::repair
