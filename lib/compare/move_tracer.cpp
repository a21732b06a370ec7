#include "compare/move_tracer.hpp"

#include <algorithm>
#include <numeric>

#include "base/mix.hpp"
#include "base/path.hpp"
#include "base/unicode.hpp"
#include "compare/mtimes.hpp"
#include "compare/trace_keys.hpp"
#include "entry/content.hpp"
#include "entry/record_check.hpp"

namespace fhash {
namespace {

using namespace traces;

// A script that has given the records other paths spoils all their checks, and among thousands of
// short values some agree by chance. Rot changes one byte.
bool is_one_record_with_damaged_path(const Entry& a, const Entry& b) {
    const bool fails = ((a.check_error | b.check_error) & check_part::path) != 0;
    return fails && a.path.size() == b.path.size() &&
           std::inner_product(a.path.begin(), a.path.end(), b.path.begin(), 0, std::plus<>(),
                              std::not_equal_to<>()) == 1;
}

bool is_only_touched(const Verdict& verdict) {
    return verdict.after && !verdict.changes.content && !verdict.changes.type;
}

}  // namespace

bool MoveTracer::may_be_origin(const Verdict& verdict) {
    // After a copy that kept no mtimes, every file is touched. They are not worth the memory.
    constexpr std::size_t most_touched_origins = 50'000;
    if (!verdict.before || verdict.before->checksums.empty() || verdict.has_only_grown)
        return false;
    if (!verdict.after) return verdict.status != Status::ok;
    if (verdict.implied) return false;
    if (verdict.changes.content || verdict.changes.type) return true;
    return !verdict.before->same_size_and_mtime(*verdict.after) &&
           touched_origins_++ < most_touched_origins;
}

void MoveTracer::note_fate(const Verdict& verdict) {
    const auto& [before, after] = std::tie(verdict.before, verdict.after);
    if (!before || !after || !before->mtime || !after->mtime || after->checksums.empty()) return;
    if (verdict.changes.content) {
        folder_times_.note(before->path, FolderTimes::Fate::changed);
    } else if (!is_same_moment(*before->mtime, *after->mtime)) {
        folder_times_.note(before->path, FolderTimes::Fate::touched);
    }
}

void MoveTracer::hold(const Verdict& verdict) {
    note_fate(verdict);
    const bool stays_alone = verdict.status == Status::ok && !verdict.is_in_place();
    if (verdict.before) {
        TraceState& recorded = before_.state(before_.add(*verdict.before));
        recorded.traceable = !stays_alone && may_be_origin(verdict);
        recorded.is_only_touched = is_only_touched(verdict);
        recorded.stays_alone = stays_alone;
        recorded.has_only_grown = verdict.has_only_grown;
    }
    if (!verdict.after) return;
    const std::uint32_t index = after_.add(*verdict.after);
    TraceState& found = after_.state(index);
    found.traceable =
        verdict.after->is_file() && !stays_alone && (!verdict.before || verdict.changes.content);
    found.stays_alone = stays_alone;
    found.has_only_grown = verdict.has_only_grown;
    found.implied = verdict.implied;
    found.trusted = verdict.unread;
    if (!verdict.before) return;
    pair(before_.size() - 1, index);
    found.in_place = before_.state(before_.size() - 1).in_place = true;
}

void MoveTracer::remember(const Verdict& verdict) {
    note_fate(verdict);
    if (!verdict.before || verdict.status == Status::corrupt || !may_be_origin(verdict)) return;
    TraceState& recorded = before_.state(before_.add(*verdict.before));
    recorded.settled = true;
    recorded.is_only_touched = is_only_touched(verdict);
}

void MoveTracer::trust_moves(const std::function<bool(const Entry&)>& may_trust) {
    const auto without_rivals = [](const Keyed& keyed) {
        Keyed alone;
        for (std::size_t i = 0; i < keyed.size(); ++i) {
            const auto has_same_key = [&](std::size_t other) {
                return other < keyed.size() && keyed[other].first == keyed[i].first;
            };
            if (!has_same_key(i - 1) && !has_same_key(i + 1)) alone.push_back(keyed[i]);
        }
        return alone;
    };
    const Keyed olds = without_rivals(sorted_by(before_, with_name<stamp_key>, is_free));
    for_each_equal(olds, without_rivals(sorted_by(after_, with_name<stamp_key>, is_free)),
                   [&](std::uint32_t a, std::uint32_t b) {
                       const Entry recorded = before_.entry(a);
                       Entry found = after_.entry(b);
                       if (!found.is_unread() ||
                           base_name(found.path) != base_name(recorded.path) ||
                           !found.same_size_and_mtime(recorded) || !may_trust(recorded))
                           return;
                       found.checksums = recorded.checksums;
                       after_.replace(b, found);
                       after_.state(b).trusted = true;
                   });
}

void MoveTracer::set_found(std::uint32_t number, const Entry& entry) {
    after_.replace(number, entry);
    TraceState& found = after_.state(number);
    found.settled = entry.access == Access::gone && !found.in_place;
    found.traceable &= !found.settled;
}

void MoveTracer::for_each_unread(const std::function<bool(const Entry&)>& wanted,
                                 const std::function<void(std::uint32_t, Entry)>& take) const {
    if (after_.size() == 0) return;
    std::vector<std::uint64_t> sizes = damage_.sizes();
    for (const HeldEntries* side : {&before_, &after_}) {
        for (std::uint32_t i = 0; i < side->size(); ++i) {
            const TraceState& state = side->state(i);
            if (state.traceable && (side == &before_ || state.in_place))
                sizes.push_back((*side)[i].size);
        }
    }
    std::sort(sizes.begin(), sizes.end());
    const Keyed names = sorted_by(before_, name_key, is_traceable);
    const bool any_size = !sizes.empty() && sizes.back() == Trace::unknown_size;
    for (std::uint32_t i = 0; i < after_.size(); ++i) {
        if (!after_.state(i).is_unread) continue;
        const Trace found = after_[i];
        Entry entry = after_.entry(i);
        if (any_size || std::binary_search(sizes.begin(), sizes.end(), found.size) ||
            find(names, name_key(found)) || (wanted && wanted(entry)))
            take(i, std::move(entry));
    }
}

void MoveTracer::for_each_new(const std::function<void(const Entry&)>& take) const {
    for (std::uint32_t i = 0; i < after_.size(); ++i) {
        if (after_.state(i).is_free()) take(after_.entry(i));
    }
}

void MoveTracer::pair(std::uint32_t before, std::uint32_t after) {
    before_.state(before).partner = after;
    after_.state(after).partner = before;
}

void MoveTracer::trace(EntrySource& records,
                       const std::function<bool(const Entry&)>& may_be_blank) {
    const auto pair_by = [&](Key key) {
        for_each_match(before_, is_free, after_, is_free, key,
                       [&](std::uint32_t a, std::uint32_t b) {
                           pair(a, b);
                           before_.state(a).in_place = after_.state(b).in_place = key == path_key;
                       });
    };
    recorded_order_ = before_.in_order();
    pair_by(path_key);
    damage_.index_contents();
    pair_odd_paths();
    trace_damage(records);
    pair_renamed_folders();
    for (const Key key :
         {with_name<identity_key>, identity_key, with_name<content_key>, nonempty_content_key})
        pair_by(key);
    trace_lost_mtimes(records);
    note_damage(may_be_blank);
    order_verdicts();
}

void MoveTracer::pair_odd_paths() {
    const auto is_odd = [](const TraceState& trace) {
        return trace.is_free() && trace.has_odd_path;
    };
    if (sorted_by(before_, path_key, is_odd).empty() && sorted_by(after_, path_key, is_odd).empty())
        return;
    const auto pair_by = [&](auto key_of, bool is_respelt) {
        const auto keyed = [&](const HeldEntries& entries) {
            Keyed keys;
            for (std::uint32_t i = 0; i < entries.size(); ++i) {
                if (entries.state(i).is_free()) keys.emplace_back(key_of(entries, i), i);
            }
            std::sort(keys.begin(), keys.end());
            return keys;
        };
        for_each_equal(keyed(before_), keyed(after_), [&](std::uint32_t a, std::uint32_t b) {
            if (!is_respelt && !is_one_record_with_damaged_path(before_.entry(a), after_.entry(b)))
                return;
            pair(a, b);
            before_.state(a).traceable = after_.state(b).traceable = false;
            after_.state(b).is_respelt = is_respelt;
        });
    };
    if (rule_.checks_records) {
        pair_by(
            [](const HeldEntries& entries, std::uint32_t i) {
                return mix(recorded_check(entries.entry(i)) & check_part::path,
                           entries.state(i).type, entries[i].size);
            },
            false);
    }
    pair_by(
        [](const HeldEntries& entries, std::uint32_t i) {
            return entries.state(i).has_odd_path
                       ? text_key(portable_spelling(entries.entry(i).path))
                       : entries[i].path;
        },
        true);
}

void MoveTracer::order_verdicts() {
    std::vector<std::uint32_t> found = after_.in_order();
    std::erase_if(found, [&](std::uint32_t index) { return after_.state(index).settled; });
    auto next = found.begin();
    std::optional<Entry> head;  // of *next
    verdicts_.reserve(found.size());
    for (const std::uint32_t index : recorded_order_) {
        if (!before_.state(index).needs_verdict()) continue;
        const Entry missing = before_.entry(index);
        for (; next != found.end(); head.reset()) {
            if (!head) head = after_.entry(*next);
            if (compare_order(*head, missing) >= 0) break;
            verdicts_.push_back({*next++, true});
        }
        verdicts_.push_back({index, false});
    }
    for (; next != found.end(); ++next) verdicts_.push_back({*next, true});
}

Verdict MoveTracer::verdict(std::size_t index) const {
    const auto [subject, is_found] = verdicts_[index];
    if (is_found) return verdict_on_found(subject);
    const TraceState& state = before_.state(subject);
    Verdict missing =
        judge({.before = before_.entry(subject), .has_only_grown = state.has_only_grown}, rule_);
    if (state.may_have_left) missing.change = ChangeKind::suspect;
    return missing;
}

Verdict MoveTracer::verdict_on_found(std::uint32_t subject) const {
    const Trace trace = after_[subject];
    Pair pair{std::nullopt, after_.entry(subject), trace.is_respelt, trace.has_only_grown};
    const bool has_record = trace.partner != Trace::nobody;
    if (has_record) pair.before = before_.entry(trace.partner);
    if (!has_record || has_other_content(subject))
        pair.evidence = damage_.evidence_on(pair.before ? &*pair.before : nullptr, pair.subject());
    const auto lost = overwritten_.find(subject);
    const bool has_stayed = trace.in_place && lost == overwritten_.end();
    if (pair.before && has_other_content(subject)) {
        Evidence& evidence = pair.evidence;
        evidence.folder_lost_mtimes = folder_times_.were_lost(pair.before->path);
        evidence.has_moved_here = trace.has_moved_here;
        evidence.has_rivals = trace.has_rivals;
        // The damage has taken the record along, so what is here now is another file.
        if (has_stayed && before_.state(trace.partner).has_left)
            evidence.was_damaged = evidence.is_alleged_rot = false;
    }
    Verdict verdict = judge(std::move(pair), rule_);
    verdict.borrows_record =
        has_record && !has_stayed && before_.state(trace.partner).partner != subject;
    verdict.implied =
        trace.implied && (verdict.status == Status::unreadable || verdict.changes == Changes());
    verdict.implied &= verdict.status != Status::corrupt;
    verdict.unread = trace.trusted;
    if (lost != overwritten_.end())
        verdict.overwritten = std::make_shared<const Entry>(before_.entry(lost->second));
    if (trace.is_copy_of_damage)
        return verdict_on_copy_of_damage(std::move(verdict), trace.is_proven_copy);
    return verdict;
}

}  // namespace fhash
