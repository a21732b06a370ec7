// join ─ read what is needed ─ judge ─ trace moves: the one scan, for every command that compares.
#pragma once

#include "compare/log_records.hpp"
#include "compare/move_tracer.hpp"
#include "compare/part_size_search.hpp"
#include "compare/stamp_filter.hpp"
#include "compare/tally.hpp"
#include "compare/unreadable_folders.hpp"
#include "pipeline/pipeline.hpp"
#include "walk/named_paths.hpp"

namespace fhash {

// What a scan is handed. Each is used from any thread, but for diagnose().

/// Gets every file that is read.
class ReadConsumer {
public:
    virtual ~ReadConsumer() = default;
    virtual void attach(const Entry& file, ReadRequest& request) const = 0;
    virtual void on_read(Ticket& read) const = 0;
};

class LogCheck {
public:
    virtual ~LogCheck() = default;
    /// Whether the recorded bytes begin the log or one of its rotated copies, or have been rotated
    /// out.
    virtual bool still_begins_with(const Entry& recorded, ReadContext& context) = 0;
    /// Whether the recorded bytes have left their file, and begin `copy` beside it.
    virtual bool was_rotated_to(const Location& copy, const Entry& recorded,
                                ReadContext& context) = 0;
};

class ParityJudge {
public:
    virtual ~ParityJudge() = default;
    /// For a file that is well: the verdict on its parity, unless that is too.
    virtual std::shared_ptr<const Verdict> judge_parity_of(const Entry& recorded,
                                                           const Entry& found) const = 0;
    /// For one that is not: adds where it is damaged, and whether that can be repaired.
    virtual void diagnose(Verdict& verdict) const = 0;
};

class Comparison {
public:
    /// The pointers and functions are optional.
    struct Options {
        /// Those by which files on disk are read. Records have at least the first.
        AlgorithmList algorithms;
        Rule rule;
        bool reads_xattrs = false;
        /// If not "", the records cannot be believed for this reason, and any finding throws it.
        std::string header_error;
        /// It is told what the scan finds, and `save_damage` is then called soon.
        KnownDamage* damage = nullptr;
        std::function<void()> save_damage;
        /// On any thread. Any other new file is read only if it could be a recorded one.
        std::function<bool(const Entry& found)> reads_new_file;
        /// It is read for the report's sake, and is merely new if that fails.
        bool describes_new_files = false;
        /// If set, new files are read last, and not at all if they have clearly moved and this
        /// agrees to their record.
        std::function<bool(const Entry& recorded)> trusts_move;
        /// Whether a new file is known to have come from another tree.
        std::function<bool(std::string_view path)> is_copied;
        /// On any thread: whether the verdict is to wait for the end, though it cannot be a move.
        std::function<bool(const Verdict&)> keeps;
        /// It is told each path.
        NamedPaths* named = nullptr;
        const ReadConsumer* consumer = nullptr;
        std::shared_ptr<LogCheck> logs;
        const ParityJudge* parity = nullptr;
        /// A damaged file is read again, to tell where.
        bool diagnoses = true;
    };

    /// For one compare(). All are optional.
    struct Pass {
        /// On any thread, for a file that has been examined: its content, if that is known without
        /// reading it. `recorded` may be null.
        std::function<Checksums(const Entry* recorded, const Entry& found)> known_content;
        /// Sees each path in its order, before moves are traced. False drops the verdict.
        std::function<bool(const Verdict&)> admit;
        /// It is asked after each verdict, and often while files are read.
        std::function<bool()> must_stop;
        /// On any thread, before a file is checked against its checkpoints.
        std::function<void(const Entry& recorded, ExpectedContent&)> expect;
    };

    /// Verdicts that need not wait go to `tally` at once.
    Comparison(Executor& executor, Options options, Tally& tally);

    /// False if it was stopped. Further calls may compare other paths.
    bool compare(EntrySource& before, EntrySource& after, Pass pass = {});
    /// What the tree has and the records lack, before moves are traced.
    void for_each_new(const std::function<void(const Entry&)>& take) const {
        tracer_.for_each_new(take);
    }
    /// Call once, after the last compare(). Gives the verdicts that have waited.
    const MoveTracer& trace_moves(EntrySource& records);
    /// The same, but adds them to the tally.
    void finish(EntrySource& records);

private:
    struct Item;
    struct Findings;

    void request(Item& item, Workspace& workspace, ReadRequests& requests) const;
    void conclude(Item& item, std::span<Ticket> reads, Findings& findings) const;
    /// False if the comparison is to stop.
    bool deliver(Findings& findings, EntrySource& before, const EntrySource& after);
    void take(Verdict verdict, EntrySource& before, const EntrySource& after);
    void judge_again(Verdict& verdict) const;
    void allow_for_rotation(Verdict& verdict, EntrySource& before);
    void apply_known_damage(Verdict& verdict);
    bool must_wait(const Verdict& verdict, EntrySource& before);
    bool must_stop() const;
    void save_damage() const;
    void read_new_files();
    void report(Verdict verdict);
    ReadRequest request_to_read(Entry& entry) const;
    void on_read(Ticket& read) const;

    Executor& executor_;
    const Options options_;
    Pass pass_;
    Tally& tally_;
    LogRecords logs_;      // read once a copy of a log would be a finding
    Rule rule_with_logs_;  // not for the workers
    KnownDamage own_damage_;
    KnownDamage& damage_;
    MoveTracer tracer_;
    mutable PartSizeSearch part_sizes_;
    UnreadableFolders unreadable_folders_;
    std::optional<StampFilter> stamps_;
    std::uint64_t unchecked_ = 0;
};

}  // namespace fhash
