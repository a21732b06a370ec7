#include "compare/tally.hpp"

#include <algorithm>

namespace fhash {

void Counts::add(const Verdict& verdict) {
    const Entry& subject = verdict.subject();
    ++(subject.is_file() ? files : subject.is_folder() ? folders : others);
    unread += verdict.unread ? 1 : 0;
}

void Counts::add(const Counts& more) {
    *this = {files + more.files, folders + more.folders, others + more.others,
             unread + more.unread};
}

void Tally::add(Verdict verdict) {
    if (should_stop()) return;
    if (verdict.record_is_damaged) {  // no verdict on the file, but trouble
        ++findings_;
        return sink_(std::move(verdict));
    }
    // Ignoring a move or an edit must not hide the setuid bit that came with it.
    if (ignores(verdict.status) && !ignores(Status::metadata) && verdict.changes.metadata())
        verdict.status = Status::metadata;
    const Status status = verdict.status;
    const int files = verdict.subject().is_file() ? 1 : 0;
    for (CountsByStatus* counts : {&counts_, &part_})
        (*counts)[static_cast<std::size_t>(status)].add(verdict);
    if (status == Status::missing || status == Status::unreadable || status == Status::undecided) {
        files_absent_ += files;
    } else if (status != Status::added) {
        ++compared_;
        files_compared_ += files;
    }
    if (status != Status::ok && !ignores(status)) ++findings_;
    if (!ignores(status)) sink_(std::move(verdict));
}

void Tally::add_ok(const Counts& ok) {
    if (should_stop()) return;
    for (CountsByStatus* counts : {&counts_, &part_}) counts->front().add(ok);
    compared_ += ok.all();
    files_compared_ += ok.files;
}

void Tally::retract_unread() {
    --counts_.front().files;
    --counts_.front().unread;
}

bool Tally::fails_whatever_becomes_of(const Verdict& verdict) const {
    return options_.fail_fast && !ignores(verdict.status) && !ignores(Status::moved) &&
           !ignores(Status::modified);
}

bool Tally::found_differences() const {
    static constexpr std::array differences{Status::modified, Status::corrupt, Status::metadata,
                                            Status::missing,  Status::added,   Status::moved};
    return std::any_of(differences.begin(), differences.end(),
                       [&](Status status) { return found(status); });
}

}  // namespace fhash
