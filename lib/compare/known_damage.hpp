#pragma once

#include <deque>
#include <unordered_set>

#include "compare/verdict.hpp"
#include "entry/entry_spool.hpp"

namespace fhash {

/// All that is known of a tree's rot and held changes: what earlier runs have seen, and what this
/// one sees. Holds 80 bytes in memory for each.
class KnownDamage {
public:
    enum class State : std::uint8_t {
        corrupt,
        held,
        /// Rot that is not at its path any more. Its digest is known wherever it turns up.
        past,
    };
    struct Row {
        State state = State::corrupt;
        std::optional<Entry> good;
        /// With the path at which it was seen.
        Entry bad;
        Timestamp first_seen;
        /// What is not trusted may hold a change, but never makes it rot.
        bool is_trusted = true;
    };

    /// Content goes by `algorithm`.
    explicit KnownDamage(const Algorithm& algorithm) : algorithm_(algorithm) {}

    /// For what was known before. Call index_paths() before a scan.
    void add(const Row& row);
    void index_paths();
    /// The scan is of a copy: only digests carry over, in either direction.
    void forget_paths() { is_of_copy_ = true; }

    bool empty() const { return slots_.empty(); }
    /// Whether the path was corrupt or held before this scan. Safe from any thread.
    bool concerns(std::string_view path) const;
    /// Whether this very file was in that state before this scan, with the content that it has now.
    bool is_still(State state, const Entry& found) const;

    // These know what was added before the last index_contents().
    void index_contents();
    /// `recorded` may be null, and may be of another path.
    Evidence evidence_on(const Entry* recorded, const Entry& found) const;
    /// The content keys of the records that a file with this content key was damage of.
    std::vector<std::uint64_t> origins_of(std::uint64_t content) const;
    /// Whether one content, by its key, has been seen as damage of the other.
    bool is_damage_of(std::uint64_t bad, std::uint64_t good, bool only_trusted) const;
    /// Some damage that has this file's content: its own if there is any, then rot before what is
    /// held, and trusted rot before other.
    std::optional<Row> damage_like(const Entry& found) const;
    std::vector<std::uint64_t> sizes() const;

    /// For a verdict that is corrupt or held.
    void note(const Verdict& verdict);
    /// What was wrong at the path before this scan is over, unless note() says otherwise.
    void settle(std::string_view path);
    /// The file is now recorded as it is. Only its being `named` clears its content of being rot.
    void accept(const Entry& found, bool named);

    /// The file no longer has the content with which it was `found`.
    void mended(const Entry& found) { accept(found, false); }

    /// Each row once.
    void for_each(const std::function<void(const Row&)>& take) const;
    /// Adds a row that another run has stored meanwhile, unless it was known here.
    void merge(const Row& row);
    /// Whether anything has changed since the last call.
    bool take_changes() { return std::exchange(has_changed_, false); }
    bool has_changed() const { return has_changed_; }

private:
    struct Slot {
        EntrySpool::Handle good{};
        EntrySpool::Handle bad{};
        std::uint64_t good_key = 0;
        std::uint32_t first_seen = 0;
        State state = State::corrupt;
        bool has_good : 1 = false;
        bool is_trusted : 1 = false;
        bool is_confirmed : 1 = false;  // by this scan
        bool is_dropped : 1 = false;
    };
    using Index = std::vector<std::pair<std::uint64_t, std::uint32_t>>;

    using Items = std::span<const Index::value_type>;

    Items with_content(std::uint64_t bad) const;
    /// A `good` of 0 is for those that have none. Among thousands of equal ones, only some.
    Items with_contents(std::uint64_t bad, std::uint64_t good) const;
    /// Those with the path and the content of this file.
    Items at_place_of(const Entry& found) const;
    std::uint64_t place_key(const Entry& found) const;
    Row row(const Slot& slot) const;
    void retire(Slot& slot);

    const Algorithm& algorithm_;
    EntrySpool entries_{mib};
    std::deque<Slot> slots_;
    Index by_path_;     // of what was corrupt or held before the scan
    Index over_;        // the same for what was over by then
    Index by_content_;  // then by good content, and rot before what is held
    Index by_place_;
    std::size_t indexed_ = 0;                    // of these two
    std::unordered_set<std::uint64_t> cleared_;  // the contents that have been accepted by name
    bool is_of_copy_ = false;
    bool has_changed_ = false;
};

}  // namespace fhash
