// The second half of the join. A missing and an added entry may be one file that moved, or one path
// that changed its type, so they wait here until both sides are known in full.
//
// They are paired by the first of these that fits. Each of 2, 3 and 4 is tried with the same file
// name first.
//
//   1. the same path; or the path that a damaged record's check value tells; or the same path as
//      macOS or Windows spells it
//   2. the same size and mtime, but content that no missing file had: it moved and was damaged
//      (or, for a file that is marked corrupt, the same size)
//   3. the same content, size and mtime; before that, the same place in a renamed folder
//   4. the same content, unless the files are empty and have different names
#pragma once

#include <map>

#include "compare/held_entries.hpp"
#include "compare/judge.hpp"
#include "entry/source.hpp"

namespace fhash {

class MoveTracer {
public:
    /// That of the file which is now at a record's path, if it can be told.
    using CtimeOf = std::function<std::optional<Timestamp>(const Entry& recorded)>;

    /// Content goes by `algorithm`, which both sides have.
    MoveTracer(const Algorithm& algorithm, const Rule& rule, std::size_t memory = 2 * mib)
        : rule_(rule), before_(algorithm, memory), after_(algorithm, memory) {}

    /// Keeps a verdict for the end. One with both sides changes only if a damaged file has landed
    /// on its path.
    void hold(const Verdict& verdict);
    /// For a verdict that was given at once: what was recorded there may turn up elsewhere,
    /// damaged.
    void remember(const Verdict& verdict);

    /// Gives a new file the digests of the one missing file that has its name, size and exact
    /// mtime, if it has no rival either and `may_trust` agrees to that record.
    void trust_moves(const std::function<bool(const Entry& recorded)>& may_trust);
    /// Gives the new files that are unread, with a number for set_found(): `all`, or else those
    /// that have the size of one that may have moved.
    void for_each_unread(bool all, const std::function<void(std::uint32_t, Entry)>& take) const;
    /// One that is Access::gone gets no verdict.
    void set_found(std::uint32_t number, const Entry& entry);

    /// Finds the held files that have the size and mtime with which a twin of theirs was recorded.
    /// Returns the paths of those twins that are not held themselves and, given `ctime_of`, of
    /// the files whose new hard link has other content than their record.
    std::vector<std::string> find_twins(EntrySource& records, const CtimeOf& ctime_of = {});

    /// Call once, after all of the above. Unless it `finds_moves`, it pairs only equal paths. If
    /// it `traces_new_links`, a new hard link of a held corrupt file is corrupt too.
    void trace(bool finds_moves = true, bool traces_new_links = false);

    /// In the order of the paths, each held entry in exactly one.
    std::size_t verdict_count() const { return verdicts_.size(); }
    Verdict verdict(std::size_t index) const;
    /// The recorded sides of all that was held or remembered, in order.
    std::size_t recorded_count() const { return recorded_order_.size(); }
    Entry recorded(std::size_t index) const { return before_.entry(recorded_order_[index]); }

    /// How many entries it holds.
    std::size_t size() const { return before_.size() + after_.size(); }

private:
    struct Subject {
        std::uint32_t index;
        bool is_found;
    };

    bool may_be_origin(const Verdict& verdict);
    void pair(std::uint32_t before, std::uint32_t after);
    void pair_odd_paths();
    void trace_damage();
    void pair_renamed_folders();
    void trace_new_links();
    void order_verdicts();
    Verdict verdict_on_found(std::uint32_t subject) const;

    Rule rule_;
    HeldEntries before_;
    HeldEntries after_;
    std::size_t touched_origins_ = 0;
    /// For a path on which a damaged file has landed, what was recorded there.
    std::map<std::uint32_t, std::uint32_t> overwritten_;
    std::vector<std::uint32_t> recorded_order_;
    std::vector<Subject> verdicts_;
};

}  // namespace fhash
