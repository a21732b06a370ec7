// The part of MoveTracer that follows damage to other names.
#include "compare/move_tracer.hpp"
#include "compare/mtimes.hpp"
#include "compare/trace_keys.hpp"
#include "entry/content.hpp"

namespace fhash {
namespace {

using namespace traces;

bool is_free_file(const TraceState& trace) { return trace.is_free() && trace.traceable; }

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
    if (before_[before].content == after_[after].content || found.partner == before) return;
    if (found.partner != Trace::nobody) overwritten_[after] = found.partner;
    found.partner = before;
    origin.has_left = true;
    if (origin.is_free()) origin.partner = after;
}

void MoveTracer::trace_intact_files() {
    for_each_match(before_, is_traceable, after_, is_traceable, identity_key,
                   [&](std::uint32_t a, std::uint32_t b) {
                       before_.state(a).traceable = after_.state(b).traceable = false;
                       after_.state(b).has_moved_here = true;
                   });
    const Keyed missing_content = sorted_by(before_, content_key, is_free);
    for (std::uint32_t i = 0; i < after_.size(); ++i) {
        TraceState& found = after_.state(i);
        if (found.is_unread || (found.is_free() && find(missing_content, after_[i].content)))
            found.traceable = false;
    }
}

void MoveTracer::trace_known_damage() {
    const Keyed records = damage_.empty() ? Keyed() : sorted_by(before_, content_key, is_traceable);
    // Damage that is still in its place has the first claim to its record.
    for (const bool stays : {true, false}) {
        for (std::uint32_t i = 0; i < after_.size(); ++i) {
            if (!after_.state(i).traceable || (stays && !after_.state(i).in_place)) continue;
            const Trace found = after_[i];
            const auto origins = damage_.origins_of(found.content, false);
            if (stays) {
                const Trace own = before_[found.partner];
                const bool is_own = has_same_stamp(own, found) ||
                                    std::count(origins.begin(), origins.end(), own.content) > 0;
                if (own.traceable && is_own) follow(found.partner, i);
                continue;
            }
            const auto trusted = damage_.origins_of(found.content, true);
            for (const std::uint64_t content : found.size == 0 ? decltype(origins)() : origins) {
                const bool is_trusted = std::count(trusted.begin(), trusted.end(), content) > 0;
                const auto origin = find_if(records, content, [&](std::uint32_t index) {
                    return before_.state(index).traceable &&
                           (is_trusted || before_.state(index).corrupt);
                });
                if (origin && after_.state(i).traceable) follow(*origin, i);
            }
        }
    }
}

void MoveTracer::trace_by_stamp(Key key) {
    const Keyed olds = sorted_by(before_, key, is_traceable);
    if (olds.empty()) return;
    const Keyed news = sorted_by(after_, key, is_traceable);
    std::vector<std::uint64_t> disputed;
    add_disputed(olds, before_, disputed);
    add_disputed(news, after_, disputed);
    std::sort(disputed.begin(), disputed.end());
    for_each_equal(olds, news, [&](std::uint32_t a, std::uint32_t b) {
        if (!is_same_moment(before_[a].mtime(), after_[b].mtime())) return;
        follow(a, b);
        after_.state(b).has_rivals =
            std::binary_search(disputed.begin(), disputed.end(), key(after_[b]));
    });
}

void MoveTracer::trace_damage() {
    trace_intact_files();
    trace_known_damage();
    for (const Key key :
         {with_name<stamp_key>, stamp_key, with_name<rounded_stamp_key<rounded_down>>,
          with_name<rounded_stamp_key<rounded_up>>, with_name<mtime_key>})
        trace_by_stamp(key);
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
                           is_same_or_cut(before_[a].size, found.size) && take(a, b);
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
    for_each_namesake([&](std::uint32_t a, std::uint32_t b) {
        const bool is_it =
            before_.state(a).corrupt || folder_times_.were_lost(before_.entry(a).path);
        if (is_it) follow(a, b);
        return is_it;
    });
}

bool MoveTracer::has_other_content(std::uint32_t found) const {
    const TraceState& state = after_.state(found);
    return state.type == FileType::file && !state.settled && state.partner != Trace::nobody &&
           after_[found].content != before_[state.partner].content;
}

void MoveTracer::find_copies_of_rot(EntrySource& records) {
    Keyed copies;
    for (std::uint32_t i = 0; !damage_.empty() && i < after_.size(); ++i) {
        const Trace found = after_[i];
        // Any file may be empty.
        if (found.type != FileType::file || found.settled || found.has_moved_here ||
            found.size == 0 ||
            !(found.partner == Trace::nobody || (found.in_place && has_other_content(i))))
            continue;
        const Verdict verdict = verdict_on_found(i);
        if (verdict.status != Status::corrupt && verdict.status != Status::ok &&
            damage_.rot_like(verdict.subject()))
            copies.emplace_back(found.content, i);
    }
    if (copies.empty()) return;
    std::sort(copies.begin(), copies.end());
    for (const auto& [content, index] : copies) after_.state(index).is_copy_of_rot = true;
    // One file's rot may be what another is meant to hold.
    records.scan_records([&](const Entry& entry) {
        if (entry.corrupt || damage_.is_still(KnownDamage::State::corrupt, entry)) return;
        find_if(
            copies, content_key_of(entry, algorithms_[0]),
            [&](std::uint32_t index) { return after_.state(index).is_copy_of_rot = false; },
            SIZE_MAX);
    });
}

// Rot that is found in one file tells on its other names, so it is noted before they are judged.
void MoveTracer::note_damage(EntrySource& records) {
    for (std::uint32_t i = 0; i < after_.size(); ++i) {
        if (!has_other_content(i)) continue;
        const Verdict verdict = verdict_on_found(i);
        after_.state(i).is_noted = verdict.status == Status::corrupt;
        if (after_.state(i).is_noted && !verdict.record_is_damaged) damage_.note(verdict);
    }
    damage_.index_contents();
    find_copies_of_rot(records);
    for (std::uint32_t i = 0; i < after_.size(); ++i) {
        const TraceState& found = after_.state(i);
        if (found.is_noted || !(found.is_copy_of_rot || has_other_content(i))) continue;
        if (const Verdict verdict = verdict_on_found(i); !verdict.record_is_damaged)
            damage_.note(verdict);
    }
}

Verdict MoveTracer::verdict_on_copy_of_rot(Verdict plain) const {
    const Entry& found = plain.subject();
    const auto rot = damage_.rot_like(found);
    Entry record = found;
    record.checksums =
        rot && rot->good ? checksums_by(algorithms_, rot->good->checksums) : Checksums();
    if (!rot || !rot->is_trusted || !rot->good || !rot->good->size || record.checksums.empty()) {
        plain.change = ChangeKind::suspect;
        return plain;
    }
    std::tie(record.path, record.size, record.mtime) =
        std::tie(rot->bad.path, rot->good->size, rot->good->mtime);
    record.access = Access::none;
    Verdict verdict =
        judge({.before = record, .after = found, .evidence = {.is_known_rot = true}}, rule_);
    verdict.borrows_record = true;
    if (plain.before) verdict.overwritten = std::make_shared<const Entry>(*plain.before);
    return verdict;
}

}  // namespace fhash
