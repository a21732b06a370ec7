#pragma once

#include <array>
#include <bitset>
#include <functional>
#include <memory>

#include "compare/rot_or_edit.hpp"
#include "entry/damage.hpp"
#include "entry/entry.hpp"

namespace fhash {

enum class Status : std::uint8_t {
    ok,
    modified,
    corrupt,
    metadata,
    missing,
    added,
    moved,
    unreadable,
    /// The file may differ, or its digest may have been made in another way.
    undecided,
    repaired
};

inline constexpr std::array<std::string_view, 10> status_names{
    "ok",    "modified", "corrupt",    "metadata",  "missing",
    "added", "moved",    "unreadable", "undecided", "repaired"};
/// All but the last, which only repair gives.
inline constexpr std::size_t judged_statuses = status_names.size() - 1;

inline std::string_view status_name(Status status) {
    return status_names[static_cast<std::size_t>(status)];
}

class StatusSet {
public:
    void add(Status status) { bits_.set(static_cast<std::size_t>(status)); }
    bool has(Status status) const { return bits_[static_cast<std::size_t>(status)]; }

private:
    std::bitset<status_names.size()> bits_;
};

/// What differs between two entries. A new mtime is among them only if a rule says so.
struct Changes {
    bool type = false;
    bool content = false;
    bool target = false;
    bool mode = false;
    bool uid = false;
    bool gid = false;
    bool xattrs = false;
    bool flags = false;
    bool nlink = false;
    bool mtime = false;

    bool metadata() const { return mode || uid || gid || xattrs || flags || nlink || mtime; }
    bool operator==(const Changes&) const = default;
};

/// An entry as it was recorded, and as it was found. At least one is there.
struct Pair {
    std::optional<Entry> before;
    std::optional<Entry> after;
    /// The two paths are one, as different systems spell it.
    bool is_respelt = false;
    /// Of a log: the recorded bytes are still its beginning, or that of a rotated copy.
    bool has_only_grown = false;
    Evidence evidence;

    /// The side whose path and type a report shows.
    const Entry& subject() const {
        return after ? *after : *before;
    }  // NOLINT(bugprone-unchecked-optional-access)
    bool is_in_place() const {
        return before && after && (is_respelt || before->path == after->path);
    }
    std::size_t extra_memory() const {
        return (before ? before->checksums.checkpoint_memory() : 0) +
               (after ? after->checksums.checkpoint_memory() : 0);
    }
    bool has_moved() const { return before && after && !is_in_place(); }
};

/// The one thing that is said about one path.
struct Verdict : Pair {
    Status status = Status::ok;
    Changes changes;
    ChangeKind change = ChangeKind::edit;
    /// `before` is what the file should hold, but stays the record of its own path, if of any.
    bool borrows_record = false;
    /// Its folder's verdict says it all: that moved, or could not be read.
    bool implied = false;
    /// The content was not read, but taken to be what it was.
    bool unread = false;
    /// The record does not match its check value where the two differ, so the file is not to blame.
    bool record_is_damaged = false;
    /// update has left the record as it was.
    bool refused = false;
    /// update has accepted it for a reason that makes it no news.
    bool is_explained = false;
    /// update has refused it in a run whose lines are for people, so they say that in a pipe too.
    bool awaits_review = false;
    /// What was recorded at the path on which a damaged file has landed.
    std::shared_ptr<const Entry> overwritten;

    /// Known from parity, or from a repair.
    std::shared_ptr<const Damage> damage;
    /// The file is well but its parity is not, and this is the verdict on that.
    std::shared_ptr<const Verdict> on_parity;
    /// In such a verdict: the file, as it was found.
    std::shared_ptr<const Entry> parity_of;
    /// It is about a file of the history.
    bool is_of_history = false;

    bool is_held() const { return change == ChangeKind::held || change == ChangeKind::suspect; }
    /// The record of the subject's own path; null if it has none.
    const Entry* own_record() const {
        return before && !borrows_record && !has_moved() ? &*before : overwritten.get();
    }
    /// The record of a path that the subject has left; null if there is none.
    const Entry* vacated_record() const {
        return before && !borrows_record && has_moved() ? &*before : nullptr;
    }
};

using VerdictSink = std::function<void(Verdict)>;

}  // namespace fhash
