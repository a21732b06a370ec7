#pragma once

#include "compare/verdict.hpp"

namespace fhash {

/// How many verdicts there were.
struct Counts {
    std::uint64_t files = 0;
    std::uint64_t folders = 0;
    std::uint64_t others = 0;
    std::uint64_t unread = 0;  // of the files

    std::uint64_t all() const { return files + folders + others; }
    void add(const Verdict& verdict);
    void add(const Counts& more);
};

using CountsByStatus = std::array<Counts, status_names.size()>;

/// Counts verdicts, and passes on those that the user has not asked to ignore.
class Tally {
public:
    struct Options {
        StatusSet ignored;
        bool fail_fast = false;
        /// If verdicts that are ok are shown too, many bypass the sink: they are put into words on
        /// any thread, and printed in their turn.
        std::function<std::string(const Verdict&)> format_ok;
        std::function<void(std::string_view)> print_ok;
    };

    Tally(Options options, VerdictSink sink)
        : options_(std::move(options)), sink_(std::move(sink)) {}

    const Options& options() const { return options_; }
    void add(Verdict verdict);
    void add_ok(const Counts& ok);
    /// A file that was counted as unread and ok has been read after all, and will be added again.
    void retract_unread();
    /// Those since the last call.
    CountsByStatus take_part() { return std::exchange(part_, {}); }
    const CountsByStatus& counts() const { return counts_; }

    /// Ignored ones too.
    std::uint64_t count(Status status) const {
        return counts_[static_cast<std::size_t>(status)].all();
    }
    bool ignores(Status status) const { return options_.ignored.has(status); }
    bool found(Status status) const { return count(status) > 0 && !ignores(status); }
    bool found_differences() const;
    bool found_trouble() const { return found(Status::unreadable) || found(Status::undecided); }
    /// Nothing verified is never success. Folders do not make up for files that are all gone.
    bool verified_something() const {
        return files_compared_ > 0 || (compared_ > 0 && files_absent_ == 0);
    }

    /// verified_something() and the next two then tell only of what is added from here on.
    void begin_input() { compared_ = files_compared_ = files_absent_ = findings_ = 0; }
    bool input_has_findings() const { return findings_ > 0; }
    bool input_has_absent_files() const { return files_absent_ > 0; }

    /// It is to stop at the first finding, and this is one whether or not it turns out to be a
    /// move.
    bool fails_whatever_becomes_of(const Verdict& verdict) const;
    bool should_stop() const {
        return options_.fail_fast && (found_differences() || found_trouble());
    }

private:
    Options options_;
    VerdictSink sink_;
    CountsByStatus counts_{};
    CountsByStatus part_{};
    std::uint64_t compared_ = 0;
    std::uint64_t files_compared_ = 0;
    std::uint64_t files_absent_ = 0;
    std::uint64_t findings_ = 0;
};

}  // namespace fhash
