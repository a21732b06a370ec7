// join ─ read what is needed ─ judge ─ trace moves: what verify, scrub, diff and update share.
#pragma once

#include "compare/join.hpp"
#include "compare/log_records.hpp"
#include "compare/move_tracer.hpp"
#include "compare/stamp_filter.hpp"
#include "compare/tally.hpp"
#include "compare/unreadable_folders.hpp"
#include "pipeline/pipeline.hpp"

namespace fhash {

class ParityCheck;
class Recording;

class Comparison {
public:
    /// The functions are optional.
    struct Options {
        /// Those by which files on disk are read. Records have at least the first.
        AlgorithmList algorithms;
        Rule rule;
        bool reads_xattrs = false;
        /// If not "", the records cannot be believed for this reason, and any finding throws it.
        std::string doubt;
        /// Otherwise a new file is read only if it could be a missing one.
        bool reads_new_files = false;
        /// It is read for the report's sake, and is merely new if that fails.
        bool describes_new_files = false;
        bool finds_moves = true;
        /// If set, new files are read last, and not at all if they have clearly moved and this
        /// agrees to their record.
        std::function<bool(const Entry& recorded)> trusts_move;
        /// If set, a new hard link casts doubt on the record of its other name, and shares that
        /// file's verdict if it is corrupt.
        MoveTracer::CtimeOf ctime_of;
        /// It sees every file that is read.
        const Recording* recording = nullptr;
        const ParityCheck* parity = nullptr;
        /// A damaged file is read again, to tell where.
        bool diagnoses = true;
        /// On any thread, for a log that differs or is missing: for Pair::has_only_grown.
        std::function<bool(const Entry& recorded, ReadContext&)> has_only_grown;

        /// On any thread, for a file that has been examined: its content, if that is known without
        /// reading it. `recorded` may be null.
        std::function<Checksums(const Entry* recorded, const Entry& found)> recall;
        /// On any thread, before a pair is judged: may correct its recorded side.
        std::function<void(Entry& recorded)> amend;
        /// On any thread, for each path.
        std::function<void(const Verdict&)> observe;
        /// On any thread: whether the verdict is to wait for the end, though it cannot be a move.
        std::function<bool(const Verdict&)> holds;
        /// Sees each path in its order, before moves are traced. False drops the verdict.
        std::function<bool(const Verdict&)> admit;
        /// May stop the comparison. It is asked after each verdict, and often while files are read.
        std::function<bool()> must_stop;
    };

    /// Verdicts that need not wait go to `tally` at once.
    Comparison(Executor& executor, Options options, Tally& tally);

    /// False if it was stopped. Further calls may compare other paths.
    bool compare(EntrySource& before, EntrySource& after);
    /// Call once, after the last compare(). Gives the verdicts that have waited.
    const MoveTracer& trace_moves();
    /// The same, but adds them to the tally.
    void finish();

    Options& options() { return options_; }
    /// The files that the last compare() has found to share their size, mtime and recorded content
    /// with one that has changed, or size and mtime with a new one: hard links of it, perhaps.
    const std::vector<std::string>& twins() const { return twins_; }

private:
    struct Item;
    struct Findings;

    void request(Item& item, Workspace& workspace, ReadRequests& requests) const;
    void conclude(Item& item, std::span<Ticket> reads, Findings& findings) const;
    /// False if the comparison is to stop.
    bool deliver(Findings& findings, EntrySource& before, const EntrySource& after);
    void take(Verdict verdict, EntrySource& before, const EntrySource& after);
    void allow_for_rotation(Verdict& verdict, EntrySource& before);
    bool must_wait(const Verdict& verdict, EntrySource& before);
    bool must_stop() const;
    void read_new_files();
    void report(Verdict verdict);
    ReadRequest request_to_read(Entry& entry) const;
    void on_read(Ticket& read) const;

    Executor& executor_;
    Options options_;
    Tally& tally_;
    LogRecords logs_;      // read once a copy of a log would be a finding
    Rule rule_with_logs_;  // not for the workers
    MoveTracer tracer_;
    UnreadableFolders unreadable_folders_;
    std::optional<StampFilter> stamps_;
    std::vector<std::string> twins_;
    std::uint64_t unchecked_ = 0;
};

}  // namespace fhash
