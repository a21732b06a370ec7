// The second half of the join. A missing and an added entry may be one file that moved, or one path
// that changed its type, so they wait here until both sides are known in full.
//
// They are paired by the first of these that fits. The same file name is tried first.
//
//   1. the same path; or the path that a damaged record's check value tells; or the same path as
//      macOS or Windows spells it
//   2. content that no record has, and that is known as a record's damage, or has a record's
//      size and mtime, or its name and mtime: it moved and was damaged
//   3. the same content, size and mtime; before that, the same place in a renamed folder
//   4. the same content, unless the files are empty and have different names
//   5. the same name and size, where the record is marked corrupt or its folder lost its mtimes
#pragma once

#include <map>

#include "compare/folder_times.hpp"
#include "compare/held_entries.hpp"
#include "compare/judge.hpp"
#include "compare/known_damage.hpp"
#include "entry/source.hpp"

namespace fhash {

class MoveTracer {
public:
    /// Content goes by the first of `algorithms`, which both sides have.
    MoveTracer(const AlgorithmList& algorithms, const Rule& rule, KnownDamage& damage,
               std::size_t memory = 2 * mib)
        : algorithms_(algorithms),
          rule_(rule),
          damage_(damage),
          before_(algorithms[0], memory),
          after_(algorithms[0], memory) {}

    /// Keeps a verdict for the end. One with both sides changes only if a damaged file has landed
    /// on its path.
    void hold(const Verdict& verdict);
    /// For a verdict that was given at once: what was recorded there may turn up elsewhere,
    /// damaged.
    void remember(const Verdict& verdict);

    /// Gives a new file the digests of the one missing file that has its name, size and exact
    /// mtime, if it has no rival either and `may_trust` agrees to that record.
    void trust_moves(const std::function<bool(const Entry& recorded)>& may_trust);
    /// Gives the new files that are unread, with a number for set_found(): those that are `wanted`,
    /// and those that could be damage, or a file that has moved.
    void for_each_unread(const std::function<bool(const Entry&)>& wanted,
                         const std::function<void(std::uint32_t, Entry)>& take) const;
    void for_each_new(const std::function<void(const Entry&)>& take) const;
    /// Such new files have come from another tree, so a size and mtime alone make them no record's.
    void mark_copied(const std::function<bool(std::string_view path)>& is_copied);
    /// One that is Access::gone gets no verdict.
    void set_found(std::uint32_t number, const Entry& entry);

    /// Call once, after all of the above. Notes the damage among the verdicts.
    /// `may_be_blank` is asked about a new file that has the bytes of another's rot.
    void trace(EntrySource& records, const std::function<bool(const Entry&)>& may_be_blank = {});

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
    void note_fate(const Verdict& verdict);
    void pair(std::uint32_t before, std::uint32_t after);
    void pair_odd_paths();
    void pair_renamed_folders();
    void order_verdicts();
    Verdict verdict_on_found(std::uint32_t subject) const;

    // In damage_tracing.cpp.
    void follow(std::uint32_t before, std::uint32_t after);
    void trace_intact_files(EntrySource& records);
    /// Returns the keys of each bad content and its good one, sorted.
    std::vector<std::pair<std::uint64_t, std::uint64_t>> trace_damage_in_place();
    void trace_known_damage();
    void trace_by_stamp(std::uint64_t (*key)(const Trace&));
    void trace_damage(EntrySource& records);
    void trace_lost_mtimes(EntrySource& records);
    bool has_other_content(std::uint32_t found) const;
    void note_damage(const std::function<bool(const Entry&)>& may_be_blank);
    Verdict verdict_on_copy_of_damage(Verdict plain, bool is_proven) const;

    AlgorithmList algorithms_;
    Rule rule_;
    KnownDamage& damage_;
    FolderTimes folder_times_;
    HeldEntries before_;
    HeldEntries after_;
    std::size_t touched_origins_ = 0;
    /// For a path on which a damaged file has landed, what was recorded there.
    std::map<std::uint32_t, std::uint32_t> overwritten_;
    std::vector<std::uint32_t> recorded_order_;
    std::vector<Subject> verdicts_;
};

}  // namespace fhash
