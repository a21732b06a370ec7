#pragma once

#include <deque>

#include "entry/entry_spool.hpp"

namespace fhash {

/// As much of an entry as pairing needs. Keys that collide only pair the wrong entries, and judge
/// then sees that they differ.
struct TraceKeys {
    static constexpr std::uint64_t unknown_size = UINT64_MAX;

    Timestamp mtime() const { return {seconds, nanoseconds}; }

    EntrySpool::Handle handle{};
    std::uint64_t path = 0;
    /// Of a file's digest or a link's target; else 0.
    std::uint64_t content = 0;
    std::uint64_t size = unknown_size;
    std::int64_t seconds = 0;
    std::uint32_t nanoseconds = 0;
    std::uint32_t name = 0;
};

/// How far the pairing of an entry has come.
struct TraceState {
    static constexpr std::uint32_t nobody = UINT32_MAX;

    bool needs_verdict() const { return partner == nobody && !settled; }
    bool is_free() const { return needs_verdict() && !stays_alone; }

    /// The entry of the other side that its verdict is about too.
    std::uint32_t partner = nobody;
    FileType type = FileType::file;
    bool has_mtime : 1 = false;
    bool corrupt : 1 = false;
    bool is_unread : 1 = false;
    /// Its partner has the same path.
    bool in_place : 1 = false;
    /// It needs no further verdict.
    bool settled : 1 = false;
    /// It may be one end of a damaged file's move.
    bool traceable : 1 = true;
    /// Its path needs a look of its own: it has other spellings, or fails its check.
    bool has_odd_path : 1 = false;
    bool is_respelt : 1 = false;
    // As in Evidence.
    bool has_moved_here : 1 = false;
    bool has_rivals : 1 = false;
    /// It is a record whose damaged file has been found.
    bool is_followed : 1 = false;
    /// That has another name.
    bool has_left : 1 = false;
    bool may_have_left : 1 = false;
    /// It has the content of some record, or of another record's damage.
    bool is_intact : 1 = false;
    bool is_copy_of_damage : 1 = false;
    bool is_proven_copy : 1 = false;
    bool is_noted : 1 = false;
    /// It was free to come or go, so it is no end of a move.
    bool stays_alone : 1 = false;
    bool has_only_grown : 1 = false;
    /// It is known to have come from another tree.
    bool is_copied : 1 = false;
    /// It is a record whose content is still at its path.
    bool is_only_touched : 1 = false;
    bool implied : 1 = false;
    bool trusted : 1 = false;  // Verdict::unread
};

struct Trace : TraceKeys, TraceState {};

/// The entries of one side that wait for the end of a comparison. Beyond `memory`, only their
/// states, of eight bytes, stay out of temporary files.
class HeldEntries {
public:
    /// Content goes by `algorithm`.
    HeldEntries(const Algorithm& algorithm, std::size_t memory)
        : algorithm_(algorithm), entries_(memory), keys_(memory / 2) {}

    std::uint32_t add(const Entry& entry);
    /// `entry` has the same path.
    void replace(std::uint32_t index, const Entry& entry);

    std::uint32_t size() const { return static_cast<std::uint32_t>(states_.size()); }
    TraceState& state(std::uint32_t index) { return states_[index]; }
    const TraceState& state(std::uint32_t index) const { return states_[index]; }
    Trace operator[](std::uint32_t index) const;
    Entry entry(std::uint32_t index) const { return entries_.get((*this)[index].handle); }
    /// All indexes, by their entries' order keys.
    std::vector<std::uint32_t> in_order() const;

private:
    /// Returns the bytes of its keys.
    std::string describe(const Entry& entry, TraceState& state);

    const Algorithm& algorithm_;
    EntrySpool entries_;
    ByteSpool keys_;
    std::deque<TraceState> states_;
    std::vector<std::uint32_t> run_starts_;  // where the order was broken
    std::string last_key_;
};

}  // namespace fhash
