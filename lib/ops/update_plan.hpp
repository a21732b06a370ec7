#pragma once

#include <map>

#include "compare/moves.hpp"
#include "entry/entry_writer.hpp"
#include "manifest/manifest_reader.hpp"

namespace fhash {

/// What an update does to a manifest, as data: a dry run is the same up to write().
class UpdatePlan {
public:
    /// With `keeps_rot_out`, content that changed under the same size and mtime keeps its digest.
    explicit UpdatePlan(bool keeps_rot_out) : keeps_rot_out_(keeps_rot_out) {}

    /// A path whose two sides differ in any way. One of them may be absent.
    void add(std::optional<Entry> recorded, std::optional<Entry> found);
    /// Call once, after the last add(). Returns what happened, in the order of the paths.
    std::vector<Verdict> settle();
    /// Copies the old manifest's entries, with the changes.
    void write(ManifestReader& old, EntryWriter& writer) const;

private:
    using Match = Unmatched::Match;

    static void hold_back_deletions(std::vector<Match>& steps, std::vector<Verdict>& verdicts);
    void trace_damaged_moves(std::vector<Match>& steps);
    Verdict apply(const Match& step);

    bool keeps_rot_out_;
    Unmatched unmatched_;
    std::deque<std::pair<Entry, Entry>> in_place_;
    Unmatched displaced_;
    std::map<std::string, std::optional<Entry>> edits_;  // by order key; nothing drops the entry
};

}  // namespace fhash
