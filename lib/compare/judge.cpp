#include "compare/judge.hpp"

#include "base/path.hpp"
#include "compare/log_records.hpp"
#include "entry/record_check.hpp"

namespace fhash {
namespace {

template <class Value>
bool differ(const std::optional<Value>& a, const std::optional<Value>& b) {
    return a && b && *a != *b;
}

Changes changes_between(const Entry& before, const Entry& after, const Rule& rule,
                        const PathRule& own) {
    const bool content = own.watch != Watch::perms;
    const bool mode_and_owner = rule.mode_and_owner && own.watch != Watch::content;
    return {
        .content = content && before.is_file() && !same_content(before, after) &&
                   !(rule.may_lack_content && after.checksums.empty()),
        .target = (content || before.type != FileType::symlink) && before.target != after.target,
        .mode = mode_and_owner && differ(before.mode, after.mode),
        .uid = mode_and_owner && differ(before.uid, after.uid),
        .gid = mode_and_owner && differ(before.gid, after.gid),
        .xattrs = rule.xattrs && own.watch != Watch::content && before.xattrs != after.xattrs,
        .flags = rule.mode_and_owner && own.flags && differ(before.flags, after.flags),
        .nlink = rule.mode_and_owner && own.nlink && differ(before.nlink, after.nlink),
        .mtime = rule.mode_and_owner && own.mtime && differ(before.mtime, after.mtime)};
}

bool may_come_and_go(const Entry& entry, const PathRule& own) {
    const std::string_view name = base_name(entry.path);
    return own.is_volatile ||
           (own.watch == Watch::growing && entry.is_file() && unrotated_name(name) != name);
}

/// Whether the parts of `record` in which it differs from `other` fail their check. A script that
/// has deleted a member has spoilt that check for good.
bool record_check_fails(const Entry& record, const Entry& other, const Changes& changes) {
    const auto fails = [&](std::uint64_t part) { return (record.check_error & part) != 0; };
    if (record.path != other.path && fails(check_part::path) &&
        (recorded_check(record) & check_part::path) == path_check(other.path))
        return true;
    if (changes.type || changes.content || changes.target)
        return fails(check_part::content) && (record.size || !record.is_file());
    return changes.metadata() && fails(check_part::metadata) && record.uid && record.gid &&
           (record.mode || record.type == FileType::symlink);
}

void judge_both(const Entry& before, const Entry& after, const Rule& rule, const PathRule& own,
                Verdict& verdict) {
    if (before.type != after.type) {
        verdict.changes.type = true;
        verdict.status = after.corrupt ? Status::corrupt : Status::modified;
        return;
    }
    if (!before.error.empty() || !after.error.empty()) {
        verdict.status = Status::unreadable;
        return;
    }
    Changes& changes = verdict.changes = changes_between(before, after, rule, own);
    changes.content &= !verdict.has_only_grown;
    if (own.watch == Watch::growing && rule.logs != nullptr &&
        rule.logs->explain_rights(before, after))
        changes.mode = changes.uid = changes.gid = false;
    if (changes.content) verdict.change = rot_or_edit(before, after, verdict.evidence);
    if (after.corrupt || verdict.change == ChangeKind::rot) {
        verdict.status = Status::corrupt;
    } else if (changes.content || changes.target) {
        verdict.status = Status::modified;
    } else if (verdict.has_moved()) {
        verdict.status = Status::moved;
    } else if (changes.metadata()) {
        verdict.status = Status::metadata;
    }
}

}  // namespace

bool same_content(const Entry& a, const Entry& b) {
    return a.checksums.match(b.checksums) && !differ(a.size, b.size);
}

Verdict judge(Pair&& pair, const Rule& rule) {
    Verdict verdict{std::move(pair)};
    const auto& before = verdict.before;
    const auto& after = verdict.after;
    const PathRule own = rule.by_path.of(verdict.subject().path, verdict.subject().type);
    if (before && after) {
        judge_both(*before, *after, rule, own, verdict);
        verdict.record_is_damaged = rule.checks_records &&
                                    (verdict.changes != Changes() || verdict.has_moved()) &&
                                    (record_check_fails(*before, *after, verdict.changes) ||
                                     record_check_fails(*after, *before, verdict.changes));
    } else if (after) {
        verdict.status = !after->error.empty() ? Status::unreadable
                         : after->corrupt      ? Status::corrupt
                                               : Status::added;
        if (verdict.status == Status::added &&
            (may_come_and_go(*after, own) || verdict.has_only_grown) && !after->is_privileged() &&
            !is_device(*after))
            verdict.status = Status::ok;
        if (verdict.status == Status::added && verdict.evidence.was_damaged)
            verdict.change = ChangeKind::held;
    } else if (before) {
        const bool is_closed = before->access != Access::none && !before->error.empty();
        verdict.status = is_closed ? Status::unreadable : Status::missing;
        if (!is_closed && (may_come_and_go(*before, own) || verdict.has_only_grown))
            verdict.status = Status::ok;
    }
    return verdict;
}

}  // namespace fhash
