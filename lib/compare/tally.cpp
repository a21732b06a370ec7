#include "compare/tally.hpp"

#include <algorithm>

namespace fhash {

void Tally::add(Verdict verdict) {
    if (should_stop()) return;
    // Ignoring a move or an edit must not hide the setuid bit that came with it.
    if (ignores(verdict.status) && !ignores(Status::metadata) && verdict.changes.metadata())
        verdict.status = Status::metadata;
    const Status status = verdict.status;
    const int files = verdict.subject().is_file() ? 1 : 0;
    ++counts_[static_cast<std::size_t>(status)];
    if (status == Status::missing || status == Status::unreadable) {
        files_absent_ += files;
    } else if (status != Status::added) {
        ++compared_;
        files_compared_ += files;
    }
    if (status == Status::ok) ok_.add(verdict);
    if (status != Status::ok && !ignores(status)) ++findings_;
    if (!ignores(status)) sink_(std::move(verdict));
}

void Tally::add(const OkCounts& ok) {
    if (should_stop()) return;
    ok_ = {ok_.files + ok.files, ok_.others + ok.others, ok_.unread + ok.unread};
    counts_[static_cast<std::size_t>(Status::ok)] += ok.files + ok.others;
    compared_ += ok.files + ok.others;
    files_compared_ += ok.files;
}

bool Tally::fails_whatever_becomes_of(const Verdict& verdict) const {
    return fail_fast_ && !ignores(verdict.status) && !ignores(Status::moved) &&
           !ignores(Status::modified);
}

bool Tally::found_differences() const {
    static constexpr std::array differences{Status::modified, Status::corrupt, Status::metadata,
                                            Status::missing,  Status::added,   Status::moved};
    return std::any_of(differences.begin(), differences.end(),
                       [&](Status status) { return found(status); });
}

}  // namespace fhash
