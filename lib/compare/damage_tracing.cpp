// The part of MoveTracer that follows damage to other names.
#include "compare/move_tracer.hpp"
#include "compare/mtimes.hpp"
#include "compare/trace_keys.hpp"
#include "entry/content.hpp"

namespace fhash {
namespace {

using namespace traces;

bool is_free_file(const TraceState& trace) { return trace.is_free() && trace.traceable; }

bool may_have_moved(const TraceState& trace) { return trace.traceable && !trace.is_copied; }

bool has_same_stamp(const Trace& a, const Trace& b) {
    return a.has_mtime && b.has_mtime && is_same_or_cut(a.size, b.size) &&
           is_same_moment(a.mtime(), b.mtime());
}

/// Adds the keys that entries with different contents share.
void add_disputed(const Keyed& keyed, const HeldEntries& entries,
                  std::vector<std::uint64_t>& keys) {
    for (std::size_t i = 1; i < keyed.size(); ++i) {
        if (keyed[i].first == keyed[i - 1].first &&
            entries[keyed[i].second].content != entries[keyed[i - 1].second].content)
            keys.push_back(keyed[i].first);
    }
}

}  // namespace

void MoveTracer::follow(std::uint32_t before, std::uint32_t after) {
    TraceState& origin = before_.state(before);
    TraceState& found = after_.state(after);
    origin.traceable = found.traceable = false;
    if (before_[before].content == after_[after].content) return;
    origin.is_followed = true;
    if (found.partner == before) return;
    if (found.partner != Trace::nobody) overwritten_[after] = found.partner;
    found.partner = before;
    origin.has_left = true;
    if (origin.is_free()) origin.partner = after;
}

void MoveTracer::mark_copied(const std::function<bool(std::string_view)>& is_copied) {
    for (std::uint32_t i = 0; i < after_.size(); ++i)
        after_.state(i).is_copied = after_.state(i).is_free() && is_copied(after_.entry(i).path);
}

// What some record has as its content is no damage of another.
void MoveTracer::trace_intact_files(EntrySource& records) {
    const Keyed displaced = sorted_by(before_, nonempty_content_key, [](const TraceState& trace) {
        return trace.traceable && !trace.is_only_touched;
    });
    for_each_match(before_, is_traceable, after_, is_traceable, identity_key,
                   [&](std::uint32_t a, std::uint32_t b) {
                       before_.state(a).traceable = after_.state(b).traceable = false;
                       after_.state(b).has_moved_here = after_.state(b).is_intact = true;
                   });
    const Keyed contents = sorted_by(after_, content_key, is_traceable);
    for (const auto& [content, index] : contents)
        after_.state(index).has_moved_here = find(displaced, content).has_value();
    const bool has_origins = !sorted_by(before_, content_key, is_traceable).empty();
    if (!contents.empty() && (has_origins || !damage_.empty())) {
        records.scan_records([&](const Entry& entry) {
            const std::uint64_t content = content_key_of(entry, algorithms_[0]);
            if (entry.size == 0U || !find(contents, content) ||
                damage_.is_still(KnownDamage::State::corrupt, entry))
                return;
            // The first record of a content marks all files that have it.
            find_if(
                contents, content,
                [&](std::uint32_t index) {
                    const bool was_marked = after_.state(index).is_intact;
                    after_.state(index).is_intact = true;
                    return was_marked;
                },
                SIZE_MAX);
        });
    }
    const Keyed missing = sorted_by(before_, content_key, is_free);
    for (std::uint32_t i = 0; i < after_.size(); ++i) {
        TraceState& found = after_.state(i);
        if (found.is_unread || found.has_moved_here ||
            (found.is_free() && (found.is_intact || find(missing, after_[i].content))))
            found.traceable = false;
    }
}

// Damage that is still in its place has the first claim to its record.
std::vector<std::pair<std::uint64_t, std::uint64_t>> MoveTracer::trace_damage_in_place() {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> contents;
    for (std::uint32_t i = 0; i < after_.size(); ++i) {
        if (!after_.state(i).traceable || !after_.state(i).in_place) continue;
        const Trace found = after_[i];
        const Trace own = before_[found.partner];
        if (own.traceable && (has_same_stamp(own, found) ||
                              damage_.is_damage_of(found.content, own.content, false))) {
            follow(found.partner, i);
            contents.emplace_back(found.content, own.content);
        }
        if (found.is_intact) after_.state(i).traceable = false;
    }
    std::sort(contents.begin(), contents.end());
    return contents;
}

void MoveTracer::trace_known_damage() {
    const auto in_place = trace_damage_in_place();
    const auto try_to_follow = [&](std::uint32_t a, std::uint32_t b) {
        const Trace record = before_[a];
        const bool fits =
            record.traceable && after_[b].size != 0 &&
            (damage_.is_damage_of(after_[b].content, record.content, !record.corrupt) ||
             (has_same_stamp(record, after_[b]) &&
              std::ranges::binary_search(in_place, std::pair(after_[b].content, record.content))));
        if (fits) follow(a, b);
        return fits;
    };
    // Many files may have rotted to the same bytes, such as zeros.
    for (const Key key : {with_name<mtime_key>, mtime_key, name_key}) {
        const Keyed records =
            damage_.empty() && in_place.empty() ? Keyed() : sorted_by(before_, key, is_traceable);
        for (std::uint32_t b = 0; !records.empty() && b < after_.size(); ++b) {
            if (after_.state(b).traceable)
                find_if(records, key(after_[b]),
                        [&](std::uint32_t a) { return try_to_follow(a, b); });
        }
    }

    const Keyed records = damage_.empty() ? Keyed() : sorted_by(before_, content_key, is_traceable);
    std::uint64_t last_content = 0;
    std::vector<std::uint64_t> origins;
    bool is_known = false;
    for (const auto& [content, index] : sorted_by(after_, nonempty_content_key, is_traceable)) {
        const std::uint64_t bad = content;
        const std::uint32_t b = index;
        if (std::exchange(last_content, bad) != bad) {
            origins = damage_.origins_of(bad);
            std::ranges::reverse(origins);
            is_known = std::ranges::binary_search(in_place, bad, {},
                                                  [](const auto& pair) { return pair.first; }) ||
                       std::ranges::any_of(origins, [&](std::uint64_t good) {
                           return damage_.is_damage_of(bad, good, true);
                       });
        }
        while (!origins.empty() && !find_if(records, origins.back(),
                                            [&](std::uint32_t a) { return try_to_follow(a, b); }))
            origins.pop_back();
        // It is a copy of that damage, so nothing is left to guess.
        if (is_known) after_.state(b).traceable = false;
    }
}

void MoveTracer::trace_by_stamp(Key key) {
    const Keyed olds = sorted_by(before_, key, is_traceable);
    if (olds.empty()) return;
    const Keyed news = sorted_by(after_, key, key == stamp_key ? may_have_moved : is_traceable);
    std::vector<std::uint64_t> disputed;
    add_disputed(olds, before_, disputed);
    add_disputed(news, after_, disputed);
    std::sort(disputed.begin(), disputed.end());
    // These contents lie in the place of a record without an mtime, which fits them as well.
    std::vector<std::uint64_t> undated;
    for (const auto& [stamp, b] : news) {
        if (!after_.state(b).in_place) continue;
        if (const TraceState& own = before_.state(after_.state(b).partner);
            own.type == FileType::file && !own.has_mtime)
            undated.push_back(after_[b].content);
    }
    std::sort(undated.begin(), undated.end());
    for_each_equal(olds, news, [&](std::uint32_t a, std::uint32_t b) {
        if (!is_same_moment(before_[a].mtime(), after_[b].mtime())) return;
        follow(a, b);
        after_.state(b).has_rivals =
            std::ranges::binary_search(undated, after_[b].content) ||
            std::binary_search(disputed.begin(), disputed.end(), key(after_[b]));
    });
}

void MoveTracer::trace_damage(EntrySource& records) {
    trace_intact_files(records);
    trace_known_damage();
    for (const Key key :
         {with_name<stamp_key>, stamp_key, with_name<rounded_stamp_key<rounded_down>>,
          with_name<rounded_stamp_key<rounded_up>>, with_name<mtime_key>})
        trace_by_stamp(key);
    // A record follows one file only, but another with its size and mtime may have rotted too.
    const Keyed damaged =
        sorted_by(before_, stamp_key, [](const TraceState& trace) { return trace.is_followed; });
    for (std::uint32_t b = 0; !damaged.empty() && b < after_.size(); ++b) {
        TraceState& found = after_.state(b);
        found.is_copy_of_damage |= is_free_file(found) && !found.is_copied && after_[b].size != 0 &&
                                   find(damaged, stamp_key(after_[b]));
    }
}

void MoveTracer::trace_lost_mtimes(EntrySource& records) {
    using Fate = FolderTimes::Fate;
    for (std::uint32_t i = 0; i < before_.size(); ++i) {
        if (before_.state(i).in_place || before_.state(i).settled ||
            before_.state(i).type != FileType::file)
            continue;
        const Trace old = before_[i];
        const Trace now = old.partner == Trace::nobody ? Trace() : after_[old.partner];
        const Fate fate = old.partner == Trace::nobody               ? Fate::gone
                          : old.content != now.content               ? Fate::changed
                          : is_same_moment(old.mtime(), now.mtime()) ? Fate::unchanged
                                                                     : Fate::touched;
        if (fate != Fate::unchanged) folder_times_.note(before_.entry(i).path, fate);
    }

    // A copy without mtimes leaves a damaged file only its name, and perhaps its size.
    const Keyed missing = sorted_by(before_, name_key, is_free_file);
    const auto for_each_namesake =
        [&](const std::function<bool(std::uint32_t, std::uint32_t)>& take) {
            for (std::uint32_t b = 0; !missing.empty() && b < after_.size(); ++b) {
                if (!is_free_file(after_.state(b))) continue;
                const Trace found = after_[b];
                find_if(missing, name_key(found), [&](std::uint32_t a) {
                    return is_free_file(before_.state(a)) &&
                           (before_[a].size == Trace::unknown_size ||
                            is_same_or_cut(before_[a].size, found.size)) &&
                           take(a, b);
                });
            }
        };
    for_each_namesake([&](std::uint32_t a, std::uint32_t /*b*/) {
        folder_times_.expect_question(before_.entry(a).path);
        return false;
    });
    for (std::uint32_t i = 0; i < after_.size(); ++i) {
        if (has_other_content(i))
            folder_times_.expect_question(before_.entry(after_.state(i).partner).path);
    }
    folder_times_.count(records);
    // A mark without a bad digest leaves nothing better to go by.
    const auto has_bare_mark = [&](std::uint32_t a, std::uint32_t b) {
        const Entry record = before_.entry(a);
        return record.corrupt && !damage_.concerns(record.path) &&
               damage_.evidence_on(&record, after_.entry(b)).is_alleged_rot;
    };
    for_each_namesake([&](std::uint32_t a, std::uint32_t b) {
        const bool is_it = has_bare_mark(a, b) || folder_times_.were_lost(before_.entry(a).path);
        if (is_it) follow(a, b);
        return is_it;
    });
    // A size alone pairs nothing, so each side waits for the user.
    const Keyed marked = sorted_by(before_, size_key, [](const TraceState& trace) {
        return trace.corrupt && is_free_file(trace);
    });
    for (std::uint32_t b = 0; !marked.empty() && b < after_.size(); ++b) {
        if (!is_free_file(after_.state(b))) continue;
        find_if(marked, size_key(after_[b]), [&](std::uint32_t a) {
            if (has_bare_mark(a, b))
                before_.state(a).may_have_left = after_.state(b).is_copy_of_damage = true;
            return false;
        });
    }
}

bool MoveTracer::has_other_content(std::uint32_t found) const {
    const TraceState& state = after_.state(found);
    return state.type == FileType::file && !state.settled && state.partner != Trace::nobody &&
           after_[found].content != before_[state.partner].content;
}

// Damage that is found in one file tells on its other names, so it is noted before they are judged.
void MoveTracer::note_damage(const std::function<bool(const Entry&)>& may_be_blank) {
    for (const bool is_rot : {true, false}) {
        for (std::uint32_t i = 0; i < after_.size(); ++i) {
            if (after_.state(i).is_noted || !has_other_content(i)) continue;
            const Verdict verdict = verdict_on_found(i);
            if (verdict.record_is_damaged ||
                (verdict.status != Status::corrupt && (is_rot || !verdict.is_held())))
                continue;
            damage_.note(verdict);
            after_.state(i).is_noted = verdict.status == Status::corrupt;
        }
        damage_.index_contents();
    }
    for (std::uint32_t i = 0; !damage_.empty() && i < after_.size(); ++i) {
        const Trace found = after_[i];
        const bool is_stranger =
            found.partner == Trace::nobody ||
            (found.in_place && has_other_content(i) && !overwritten_.contains(i));
        // Any file may be empty.
        if (found.type != FileType::file || found.settled || found.is_noted || found.is_intact ||
            found.size == 0 || (!is_stranger && !has_other_content(i)))
            continue;
        const Verdict verdict = verdict_on_found(i);
        if (verdict.status == Status::ok || verdict.record_is_damaged) continue;
        const Entry& file = verdict.subject();
        const auto rot = damage_.damage_like(file);
        if (!rot) continue;
        after_.state(i).is_copy_of_damage = true;
        // Any file may be one byte throughout, as an erased disk is.
        after_.state(i).is_proven_copy =
            is_stranger &&
            (rot->bad.path == file.path ||
             (rot->bad.mtime && file.mtime && is_same_moment(*rot->bad.mtime, *file.mtime)) ||
             !may_be_blank || !may_be_blank(file));
        damage_.note(verdict_on_found(i));
    }
}

Verdict MoveTracer::verdict_on_copy_of_damage(Verdict plain, bool is_proven) const {
    const Entry& found = plain.subject();
    const auto rot = damage_.damage_like(found);
    if (rot && rot->state == KnownDamage::State::held) {
        plain.change = std::max(plain.change, ChangeKind::held);
        return plain;
    }
    Entry record = found;
    record.checksums =
        rot && rot->good ? checksums_by(algorithms_, rot->good->checksums) : Checksums();
    if (!is_proven || !rot || !rot->is_trusted || !rot->good || !rot->good->size ||
        record.checksums.empty()) {
        plain.change = ChangeKind::suspect;
        return plain;
    }
    record.size = rot->good->size;
    record.mtime = rot->good->mtime;
    record.access = Access::none;
    Verdict verdict =
        judge({.before = record, .after = found, .evidence = {.is_known_rot = true}}, rule_);
    verdict.borrows_record = true;
    if (plain.before) verdict.overwritten = std::make_shared<const Entry>(*plain.before);
    return verdict;
}

}  // namespace fhash
