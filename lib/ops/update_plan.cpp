#include "ops/update_plan.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace fhash {

void UpdatePlan::add(std::optional<Entry> recorded, std::optional<Entry> found) {
    if (recorded && found) {
        in_place_.emplace_back(std::move(*recorded), std::move(*found));
    } else if (recorded) {
        unmatched_.missing.push_back(std::move(*recorded));
    } else if (found) {
        unmatched_.added.push_back(std::move(*found));
    }
}

std::vector<Verdict> UpdatePlan::settle() {
    std::vector<Match> steps = unmatched_.match();
    for (const auto& [recorded, found] : in_place_) steps.push_back({&recorded, &found});
    std::vector<Verdict> verdicts;
    verdicts.reserve(steps.size());
    if (keeps_rot_out_) hold_back_deletions(steps, verdicts);
    // First all that leaves, since another file may arrive under the same name.
    for (const Match& step : steps) {
        if (step.before != nullptr) edits_[step.before->order_key()] = std::nullopt;
    }
    if (keeps_rot_out_) trace_damaged_moves(steps);

    for (const Match& step : steps) verdicts.push_back(apply(step));
    std::stable_sort(verdicts.begin(), verdicts.end(),
                     [](const Verdict& a, const Verdict& b) { return a.path < b.path; });
    return verdicts;
}

// What is missing may have moved into a new folder that cannot be read. Until it can, neither the
// folder nor the deletions are recorded.
void UpdatePlan::hold_back_deletions(std::vector<Match>& steps, std::vector<Verdict>& verdicts) {
    const auto is_closed_folder = [](const Match& step) {
        return step.before == nullptr && step.after->type == FileType::dir &&
               !step.after->error.empty();
    };
    const auto closed = std::find_if(steps.begin(), steps.end(), is_closed_folder);
    if (closed == steps.end()) return;
    const std::string reason = "kept, as it may have moved into " + closed->after->path;
    std::erase_if(steps, [&](const Match& step) {
        if (step.after != nullptr && !is_closed_folder(step)) return false;
        Verdict& verdict = verdicts.emplace_back(step.verdict());
        verdict.status = Status::unreadable;
        if (step.after == nullptr) verdict.error = reason;
        return true;
    });
}

// A rotten file that moved looks like a deletion and a new file or, if it landed on another, like
// an edit. Its size and mtime give it away, and it is judged against what was recorded for it.
void UpdatePlan::trace_damaged_moves(std::vector<Match>& steps) {
    for (const auto& [before, after, implied] : steps) {
        if (before != nullptr && after != nullptr) {
            const bool in_place = before->path == after->path;
            const bool restored = before->corrupt && before->digest == after->digest;
            if (restored || (in_place && (before->corrupt || before->same_size_and_mtime(*after))))
                continue;
        }
        if (before != nullptr && !before->digest.empty()) displaced_.missing.push_back(*before);
        if (after != nullptr && after->is_file()) displaced_.added.push_back(*after);
    }
    std::unordered_map<std::string_view, const Entry*> origins;
    std::unordered_set<std::string_view> departed;
    for (const Match& move : displaced_.match_damaged_moves()) {
        origins[move.after->path] = move.before;
        departed.insert(move.before->path);
    }
    std::erase_if(steps, [&](const Match& step) {
        return step.after == nullptr && step.before->is_file() &&
               departed.contains(step.before->path);
    });
    for (Match& step : steps) {
        const auto origin = step.after != nullptr && step.after->is_file()
                                ? origins.find(step.after->path)
                                : origins.end();
        if (origin == origins.end()) continue;
        if (step.before == nullptr || step.before->digest != step.after->digest)
            step.before = origin->second;
    }
}

Verdict UpdatePlan::apply(const Match& step) {
    if (step.after == nullptr) return step.verdict();
    Entry entry = *step.after;
    const Entry* const before = step.before;
    const bool comparable = before != nullptr && before->type == entry.type;
    Verdict verdict = step.verdict();

    if (comparable && !entry.error.empty()) {  // what could not be read stays as it was recorded
        const std::string path = entry.path;
        entry = *before;
        entry.path = path;
    } else if (comparable && !before->error.empty()) {  // read for the first time
        verdict = Match{nullptr, &entry}.verdict();
    } else if (comparable && before->digest != entry.digest &&
               (before->corrupt || before->same_size_and_mtime(entry))) {
        verdict.status = keeps_rot_out_ ? Status::corrupt : Status::modified;
        if (keeps_rot_out_) {
            entry.digest = before->digest;
            entry.size = before->size;
            entry.mtime = before->mtime;
            entry.corrupt = true;
        }
    }
    const std::string key = entry.order_key();
    edits_[key] = std::move(entry);
    return verdict;
}

void UpdatePlan::write(ManifestReader& old, EntryWriter& writer) const {
    const auto put = [&](const std::optional<Entry>& entry) {
        if (!entry) return;
        if (const auto error = writer.add(*entry)) throw Failure(entry->path, *error);
    };
    auto edit = edits_.begin();
    while (const auto entry = old.next()) {
        const std::string key = entry->order_key();
        for (; edit != edits_.end() && edit->first < key; ++edit) put(edit->second);
        put(edit != edits_.end() && edit->first == key ? (edit++)->second : entry);
    }
    for (; edit != edits_.end(); ++edit) put(edit->second);
    writer.finish();
}

}  // namespace fhash
