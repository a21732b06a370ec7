#include "compare/judge.hpp"

namespace fhash {
namespace {

template <class Value>
bool differ(const std::optional<Value>& a, const std::optional<Value>& b) {
    return a && b && *a != *b;
}

Changes changes_between(const Entry& before, const Entry& after, const Rule& rule) {
    return {.content = before.is_file() && !same_content(before, after),
            .target = before.target != after.target,
            .mode = rule.mode_and_owner && differ(before.mode, after.mode),
            .uid = rule.mode_and_owner && differ(before.uid, after.uid),
            .gid = rule.mode_and_owner && differ(before.gid, after.gid),
            .xattrs = rule.xattrs && before.xattrs != after.xattrs};
}

/// For content that has changed: whether no write can explain that.
bool is_damage(const Entry& before, const Entry& after) {
    return before.corrupt || before.same_size_and_mtime(after);
}

void judge_both(const Entry& before, const Entry& after, const Rule& rule, Verdict& verdict) {
    if (before.type != after.type) {
        verdict.changes.type = true;
        verdict.status = after.corrupt ? Status::corrupt : Status::modified;
        return;
    }
    if (!before.error.empty() || !after.error.empty()) {
        verdict.status = Status::unreadable;
        return;
    }
    const Changes& changes = verdict.changes = changes_between(before, after, rule);
    if (after.corrupt || (changes.content && is_damage(before, after))) {
        verdict.status = Status::corrupt;
    } else if (changes.content || changes.target) {
        verdict.status = Status::modified;
    } else if (before.path != after.path) {
        verdict.status = Status::moved;
    } else if (changes.metadata()) {
        verdict.status = Status::metadata;
    }
}

}  // namespace

bool same_content(const Entry& a, const Entry& b) {
    return a.checksums.match(b.checksums) && !differ(a.size, b.size);
}

Verdict judge(Pair pair, const Rule& rule) {
    Verdict verdict{std::move(pair)};
    const auto& [before, after] = static_cast<const Pair&>(verdict);
    if (before && after) {
        judge_both(*before, *after, rule, verdict);
    } else if (after) {
        verdict.status = !after->error.empty() ? Status::unreadable
                         : after->corrupt      ? Status::corrupt
                                               : Status::added;
    } else {
        verdict.status = Status::missing;
    }
    return verdict;
}

}  // namespace fhash
