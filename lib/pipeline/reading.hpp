#pragma once

#include "pipeline/file_job.hpp"

namespace fhash {

/// An open regular file, and the decision whether a pass over it saw content that it really had.
class Reading {
public:
    /// What one pass over the file came to.
    struct Pass {
        Digest digest;
        std::uint64_t bytes = 0;
        bool intact = true;  // no mapping was poisoned
        std::optional<Error> error;
    };

    Reading(Ticket& ticket, OpenFile file);

    Ticket& ticket() const { return *ticket_; }
    const OpenFile& file() const { return file_; }
    /// Later passes do not map, so that a failing disk gives its error rather than a signal.
    bool is_first_pass() const { return passes_ == 0; }

    /// Whether the status, taken after a pass that `began` then, shows that pass to be sound. If
    /// so, conclude() takes no second one.
    bool ctime_predates(Timestamp began);
    /// True when the job has its result; false when the file must be read again.
    bool conclude(const Pass& pass);

private:
    bool is_fresh() const;
    bool fail(Error error);

    Ticket* ticket_;
    OpenFile file_;
    Timestamp began_;
    bool vouched_ = false;
    int passes_ = 0;
    Digest unconfirmed_;
};

}  // namespace fhash
