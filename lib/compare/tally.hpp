#pragma once

#include "compare/verdict.hpp"

namespace fhash {

/// Counts verdicts, and passes on those that the user has not asked to ignore.
class Tally {
public:
    Tally(StatusSet ignored, bool fail_fast, VerdictSink sink)
        : ignored_(ignored), fail_fast_(fail_fast), sink_(std::move(sink)) {}

    void add(Verdict verdict);

    /// Ignored ones too.
    std::uint64_t count(Status status) const { return counts_[static_cast<std::size_t>(status)]; }
    bool ignores(Status status) const { return ignored_.has(status); }
    bool found(Status status) const { return count(status) > 0 && !ignores(status); }
    bool found_differences() const;
    /// Nothing verified is never success. Folders do not make up for files that are all gone.
    bool verified_something() const {
        return files_compared_ > 0 || (compared_ > 0 && files_absent_ == 0);
    }

    /// verified_something() and the next two then tell only of what is added from here on.
    void begin_input() { compared_ = files_compared_ = files_absent_ = findings_ = 0; }
    bool input_has_findings() const { return findings_ > 0; }
    bool input_has_absent_files() const { return files_absent_ > 0; }

    bool fails_fast() const { return fail_fast_; }
    bool should_stop() const {
        return fail_fast_ && (found_differences() || found(Status::unreadable));
    }

private:
    StatusSet ignored_;
    bool fail_fast_;
    VerdictSink sink_;
    std::array<std::uint64_t, status_names.size()> counts_{};
    std::uint64_t compared_ = 0;
    std::uint64_t files_compared_ = 0;
    std::uint64_t files_absent_ = 0;
    std::uint64_t findings_ = 0;
};

}  // namespace fhash
