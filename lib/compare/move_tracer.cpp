#include "compare/move_tracer.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/mix.hpp"
#include "base/path.hpp"
#include "base/unicode.hpp"
#include "compare/mtimes.hpp"
#include "entry/record_check.hpp"

namespace fhash {
namespace {

// Keys say what makes two entries the same thing. 0 pairs with nothing.
using Key = std::uint64_t (*)(const Trace&);

std::uint64_t path_key(const Trace& trace) { return trace.path; }
std::uint64_t content_key(const Trace& trace) { return trace.content; }
std::uint64_t size_key(const Trace& trace) {
    return trace.size == Trace::unknown_size ? 0 : mix(trace.size);
}
std::uint64_t stamp_key(const Trace& trace) {
    return trace.has_mtime ? mix(trace.size, trace.seconds, trace.nanoseconds) : 0;
}

template <std::int64_t (*Round)(Timestamp)>
std::uint64_t rounded_stamp_key(const Trace& trace) {
    return trace.has_mtime ? mix(trace.size, Round(trace.mtime())) : 0;
}

std::uint64_t nonempty_content_key(const Trace& trace) {
    return trace.size == 0 ? 0 : trace.content;
}

/// The very same file, where twins with one content must be told apart.
std::uint64_t identity_key(const Trace& trace) {
    return trace.has_mtime && trace.content != 0 ? mix(stamp_key(trace), trace.content) : 0;
}

template <Key Inner>
std::uint64_t with_name(const Trace& trace) {
    return Inner(trace) == 0 ? 0 : mix(Inner(trace), trace.name);
}

using Keyed = std::vector<std::pair<std::uint64_t, std::uint32_t>>;
using Filter = bool (*)(const TraceState&);

bool is_free(const TraceState& trace) { return trace.is_free(); }
bool is_traceable(const TraceState& trace) { return trace.traceable; }
bool is_marked(const TraceState& trace) { return trace.traceable && trace.corrupt; }

Keyed sorted_by(const HeldEntries& entries, Key key, Filter filter) {
    Keyed keyed;
    keyed.reserve(entries.size());  // growing would need it twice; what is not used is not touched
    for (std::uint32_t i = 0; i < entries.size(); ++i) {
        if (const std::uint64_t value = filter(entries.state(i)) ? key(entries[i]) : 0)
            keyed.emplace_back(value, i);
    }
    std::sort(keyed.begin(), keyed.end());
    return keyed;
}

std::optional<std::uint32_t> find(const Keyed& keyed, std::uint64_t key) {
    const auto found = std::lower_bound(keyed.begin(), keyed.end(), Keyed::value_type(key, 0));
    return found != keyed.end() && found->first == key ? std::optional(found->second)
                                                       : std::nullopt;
}

/// Calls `take` for entries with equal keys, in their order, and for none twice.
template <class Take>
void for_each_equal(const Keyed& olds, const Keyed& news, Take take) {
    for (auto a = olds.begin(), b = news.begin(); a != olds.end() && b != news.end();) {
        if (a->first == b->first) {
            take((a++)->second, (b++)->second);
        } else {
            ++(a->first < b->first ? a : b);
        }
    }
}

template <class Take>
void for_each_match(const HeldEntries& before, Filter old_filter, const HeldEntries& after,
                    Filter new_filter, Key key, Take take) {
    const Keyed olds = sorted_by(before, key, old_filter);
    if (!olds.empty()) for_each_equal(olds, sorted_by(after, key, new_filter), take);
}

// A script that has given the records other paths spoils all their checks, and among thousands of
// short values some agree by chance. Rot changes one byte.
bool is_one_record_with_damaged_path(const Entry& a, const Entry& b) {
    const bool fails = ((a.check_error | b.check_error) & check_part::path) != 0;
    return fails && a.path.size() == b.path.size() &&
           std::inner_product(a.path.begin(), a.path.end(), b.path.begin(), 0, std::plus<>(),
                              std::not_equal_to<>()) == 1;
}

using Renames = std::unordered_map<std::string, std::string>;

/// Each moved file votes for the renaming of its folders. The most votes win, if they are at least
/// half of the files that the folder had.
Renames likely_renames(const HeldEntries& before, const HeldEntries& after,
                       const Keyed& new_paths) {
    std::map<std::pair<std::string, std::string>, std::size_t> votes;
    bool has_voters = false;
    const auto vote = [&](std::uint32_t old_index, std::uint32_t new_index) {
        has_voters = true;
        const std::string old_path = before.entry(old_index).path;
        const std::string new_path = after.entry(new_index).path;
        std::string_view from = old_path;
        std::string_view to = new_path;
        while (base_name(from) == base_name(to) && from != "." &&
               find(new_paths, HeldEntries::key_of(parent_path(to)))) {
            from = parent_path(from);
            to = parent_path(to);
            ++votes[{std::string(from), std::string(to)}];
        }
    };
    for_each_match(before, is_free, after, is_free, with_name<identity_key>, vote);
    if (!has_voters)
        for_each_match(before, is_free, after, is_free, with_name<content_key>, vote);  // a copy

    std::map<std::string, std::size_t, std::less<>> files;
    for (const auto& [rename, count] : votes) files[rename.first] = 0;
    for (std::uint32_t i = 0; i < before.size() && !votes.empty(); ++i) {
        if (before[i].type != FileType::file) continue;
        const std::string path = before.entry(i).path;
        for (auto folder = parent_path(path); folder != "." && folder != "/";
             folder = parent_path(folder)) {
            if (const auto counted = files.find(folder); counted != files.end()) ++counted->second;
        }
    }
    Renames renames;
    for (const auto& [rename, count] : votes) {
        if (2 * count < files[rename.first]) continue;
        std::string& leader = renames.insert(rename).first->second;
        if (count > votes.at({rename.first, leader})) leader = rename.second;
    }
    return renames;
}

}  // namespace

bool MoveTracer::may_be_origin(const Verdict& verdict) {
    // After a copy that kept no mtimes, every file is touched. They are not worth the memory.
    constexpr std::size_t most_touched_origins = 50'000;
    if (!verdict.before || verdict.before->checksums.empty() || verdict.has_only_grown)
        return false;
    if (!verdict.after) return verdict.status != Status::ok;
    if (verdict.before->corrupt || verdict.implied ||
        verdict.before->same_size_and_mtime(*verdict.after))
        return false;
    return verdict.status == Status::modified || touched_origins_++ < most_touched_origins;
}

void MoveTracer::hold(const Verdict& verdict) {
    const bool stays_alone = verdict.status == Status::ok && !verdict.is_in_place();
    if (verdict.before) {
        TraceState& recorded = before_.state(before_.add(*verdict.before));
        recorded.traceable = !stays_alone && may_be_origin(verdict);
        recorded.stays_alone = stays_alone;
        recorded.has_only_grown = verdict.has_only_grown;
    }
    if (!verdict.after) return;
    const std::uint32_t index = after_.add(*verdict.after);
    TraceState& found = after_.state(index);
    found.traceable = verdict.after->is_file() && !stays_alone &&
                      (!verdict.before || verdict.status == Status::modified);
    found.stays_alone = stays_alone;
    found.has_only_grown = verdict.has_only_grown;
    found.implied = verdict.implied;
    found.trusted = verdict.unread;
    if (!verdict.before) return;
    pair(before_.size() - 1, index);
    found.in_place = before_.state(before_.size() - 1).in_place = true;
}

void MoveTracer::remember(const Verdict& verdict) {
    if (verdict.before && may_be_origin(verdict))
        before_.state(before_.add(*verdict.before)).settled = true;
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

void MoveTracer::for_each_unread(bool all,
                                 const std::function<void(std::uint32_t, Entry)>& take) const {
    if (after_.size() == 0) return;
    const Keyed sizes = sorted_by(
        before_, [](const Trace& trace) { return mix(trace.size); }, is_traceable);
    const bool any_size = all || find(sizes, mix(Trace::unknown_size)).has_value();
    for (std::uint32_t i = 0; i < after_.size(); ++i) {
        if (after_.state(i).is_unread && (any_size || find(sizes, mix(after_[i].size))))
            take(i, after_.entry(i));
    }
}

void MoveTracer::pair(std::uint32_t before, std::uint32_t after) {
    before_.state(before).partner = after;
    after_.state(after).partner = before;
}

void MoveTracer::trace(bool finds_moves) {
    const auto pair_by = [&](Key key) {
        for_each_match(before_, is_free, after_, is_free, key,
                       [&](std::uint32_t a, std::uint32_t b) {
                           pair(a, b);
                           before_.state(a).in_place = after_.state(b).in_place = key == path_key;
                       });
    };
    recorded_order_ = before_.in_order();
    pair_by(path_key);
    if (!finds_moves) return order_verdicts();
    pair_odd_paths();
    trace_damage();
    pair_renamed_folders();
    for (const Key key :
         {with_name<identity_key>, identity_key, with_name<content_key>, nonempty_content_key})
        pair_by(key);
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
    if (rule_.doubts_records) {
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
                       ? HeldEntries::key_of(portable_spelling(entries.entry(i).path))
                       : entries[i].path;
        },
        true);
}

std::vector<std::string> MoveTracer::find_twins(EntrySource& records) {
    Keyed suspects;
    for (std::uint32_t i = 0; i < after_.size(); ++i) {
        const Trace found = after_[i];
        if (found.in_place && found.traceable && found.has_mtime &&
            found.size == before_[found.partner].size)
            suspects.emplace_back(mix(stamp_key(found), before_[found.partner].content), i);
    }
    if (suspects.empty()) return {};
    std::sort(suspects.begin(), suspects.end());
    const Keyed held = sorted_by(after_, path_key, [](const TraceState&) { return true; });
    std::vector<std::string> twins;
    records.scan_records([&](const Entry& entry) {
        if (!entry.size || !entry.mtime) return;
        const std::uint64_t key =
            mix(mix(*entry.size, entry.mtime->seconds, entry.mtime->nanoseconds),
                before_.content_key(entry));
        auto suspect =
            std::lower_bound(suspects.begin(), suspects.end(), Keyed::value_type(key, 0));
        if (suspect == suspects.end() || suspect->first != key) return;
        for (; suspect != suspects.end() && suspect->first == key; ++suspect)
            after_.state(suspect->second).has_stamp_of_twin = true;
        if (!find(held, HeldEntries::key_of(entry.path))) twins.push_back(entry.path);
    });
    return twins;
}

void MoveTracer::trace_damage() {
    for_each_match(before_, is_traceable, after_, is_traceable, identity_key,
                   [&](std::uint32_t a, std::uint32_t b) {
                       before_.state(a).traceable = after_.state(b).traceable =
                           false;  // it moved, and is well
                   });
    const Keyed missing_content = sorted_by(before_, content_key, is_free);
    for (std::uint32_t i = 0; i < after_.size(); ++i) {
        TraceState& found = after_.state(i);
        if (found.is_unread || found.has_stamp_of_twin ||
            (found.is_free() && find(missing_content, after_[i].content)))
            found.traceable = false;
    }

    const auto follow = [&](std::uint32_t a, std::uint32_t b) {
        TraceState& origin = before_.state(a);
        TraceState& found = after_.state(b);
        origin.traceable = found.traceable = false;
        if (before_[a].content == after_[b].content || found.partner == a) return;
        if (found.partner != Trace::nobody) overwritten_[b] = found.partner;
        found.partner = a;
        if (origin.is_free()) origin.partner = b;
    };
    for (const Key key : {with_name<stamp_key>, stamp_key})
        for_each_match(before_, is_traceable, after_, is_traceable, key, follow);
    for (const Key key :
         {with_name<rounded_stamp_key<rounded_down>>, with_name<rounded_stamp_key<rounded_up>>}) {
        for_each_match(before_, is_traceable, after_, is_traceable, key,
                       [&](std::uint32_t a, std::uint32_t b) {
                           if (is_same_moment(before_[a].mtime(), after_[b].mtime())) follow(a, b);
                       });
    }
    for (const Key key : {with_name<size_key>, size_key})
        for_each_match(before_, is_marked, after_, is_traceable, key, follow);
}

// What kept its place within a renamed folder is paired before equal files elsewhere can take it.
void MoveTracer::pair_renamed_folders() {
    const auto is_free_folder = [](const TraceState& trace) {
        return trace.is_free() && trace.type == FileType::dir;
    };
    if (sorted_by(before_, path_key, is_free_folder).empty()) return;
    const Keyed new_paths = sorted_by(after_, path_key, is_free);
    const Renames renames = likely_renames(before_, after_, new_paths);
    if (renames.empty()) return;

    Renames done;
    for (const std::uint32_t index : recorded_order_) {  // so a folder comes before its content
        const Trace old = before_[index];
        if (!old.is_free() || (old.type == FileType::file && old.content == 0)) continue;
        const std::string path = before_.entry(index).path;
        const auto try_at = [&](const std::string& place, bool implied) {
            const auto found = find(new_paths, HeldEntries::key_of(place));
            if (!found || !before_.state(index).is_free()) return;
            const Trace now = after_[*found];
            if (!now.is_free() || now.type != old.type || now.content != old.content) return;
            pair(index, *found);
            after_.state(*found).implied = implied;
            if (old.type == FileType::dir) done.emplace(path, place);
        };
        if (const auto parent = done.find(std::string(parent_path(path))); parent != done.end())
            try_at(join_path(parent->second, base_name(path)), true);
        if (const auto own = renames.find(path); own != renames.end()) try_at(own->second, false);
    }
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
    if (!is_found)
        return judge({.before = before_.entry(subject),
                      .has_only_grown = before_.state(subject).has_only_grown},
                     rule_);
    const Trace trace = after_[subject];
    Pair pair{std::nullopt, after_.entry(subject), trace.is_respelt, trace.has_stamp_of_twin,
              trace.has_only_grown};
    if (trace.partner != Trace::nobody) pair.before = before_.entry(trace.partner);
    Verdict verdict = judge(std::move(pair), rule_);
    verdict.implied =
        trace.implied && (verdict.status == Status::unreadable || verdict.changes == Changes());
    verdict.implied &= verdict.status != Status::corrupt;
    verdict.unread = trace.trusted;
    if (const auto lost = overwritten_.find(subject); lost != overwritten_.end())
        verdict.overwritten = std::make_shared<const Entry>(before_.entry(lost->second));
    return verdict;
}

}  // namespace fhash
