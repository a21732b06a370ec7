// The part of MoveTracer that follows whole folders.
#include <map>
#include <unordered_map>

#include "base/path.hpp"
#include "compare/move_tracer.hpp"
#include "compare/trace_keys.hpp"
#include "entry/content.hpp"

namespace fhash {
namespace {

using namespace traces;

using Renames = std::unordered_map<std::string, std::string>;

/// The indexes of both ends, in the order in which the spools are quickest to read.
auto moved_files(const HeldEntries& before, const HeldEntries& after) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> moves;
    moves.reserve(before.size());
    const auto add = [&](std::uint32_t from, std::uint32_t to) { moves.emplace_back(from, to); };
    for_each_match(before, is_free, after, is_free, with_name<identity_key>, add);
    if (moves.empty())
        for_each_match(before, is_free, after, is_free, with_name<content_key>, add);  // a copy
    std::sort(moves.begin(), moves.end());
    return moves;
}

/// Each moved file votes for the renaming of its folders. The most votes win, if they are at least
/// half of the files that the folder had.
Renames likely_renames(const HeldEntries& before, const HeldEntries& after,
                       const Keyed& new_paths) {
    std::map<std::pair<std::string, std::string>, std::size_t> votes;
    for (const auto& [old_index, new_index] : moved_files(before, after)) {
        const std::string old_path = before.entry(old_index).path;
        const std::string new_path = after.entry(new_index).path;
        std::string_view from = old_path;
        std::string_view to = new_path;
        while (base_name(from) == base_name(to) && from != "." &&
               find(new_paths, text_key(parent_path(to)))) {
            from = parent_path(from);
            to = parent_path(to);
            ++votes[{std::string(from), std::string(to)}];
        }
    }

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
            const auto found = find(new_paths, text_key(place));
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

}  // namespace fhash
