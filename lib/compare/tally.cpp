#include "compare/tally.hpp"

#include <algorithm>

namespace fhash {

void Tally::add(Verdict verdict) {
    if (should_stop()) return;
    // Ignoring a move or an edit must not hide the setuid bit that came with it.
    const auto is_metadata = [](const Change& change) { return change.is_metadata; };
    if (ignores(verdict.status) && !ignores(Status::metadata) &&
        std::any_of(verdict.changes.begin(), verdict.changes.end(), is_metadata)) {
        verdict.status = Status::metadata;
    }
    const Status status = verdict.status;
    const int files = verdict.type == FileType::file ? 1 : 0;
    ++counts_[static_cast<std::size_t>(status)];
    if (status == Status::missing || status == Status::unreadable) {
        files_absent_ += files;
    } else if (status != Status::added) {
        ++compared_;
        files_compared_ += files;
    }
    if (status != Status::ok && !ignores(status)) ++findings_;
    if (!ignores(status)) sink_(std::move(verdict));
}

bool Tally::found_differences() const {
    static constexpr std::array differences{Status::modified, Status::corrupt, Status::metadata,
                                            Status::missing,  Status::added,   Status::moved};
    return std::any_of(differences.begin(), differences.end(),
                       [&](Status status) { return found(status); });
}

}  // namespace fhash
