#include "pipeline/reading.hpp"

#include <cmath>

namespace fhash {

Reading::Reading(Ticket& ticket, OpenFile file)
    : ticket_(&ticket), file_(std::move(file)), began_(Timestamp::now()) {}

// Timestamps tick coarsely and are set when a write begins. So a file that changed a moment ago
// can change again without a trace, and only two passes that agree show that it did not.
bool Reading::is_fresh() const {
    constexpr double a_moment = 0.03;
    return std::abs(began_.seconds_since(file_.status.ctime)) < a_moment;
}

bool Reading::ctime_predates(Timestamp began) {
    constexpr double beyond_any_tick_or_skew = 3;
    return vouched_ = began.seconds_since(file_.status.ctime) > beyond_any_tick_or_skew;
}

bool Reading::fail(Error error) {
    ticket_->job->result = {.status = file_.status, .error = std::move(error)};
    return true;
}

bool Reading::conclude(const Pass& pass) {
    constexpr int most_passes = 4;
    if (pass.error) return fail(*pass.error);
    FileJob& job = *ticket_->job;
    auto xattrs = job.wants_xattrs ? read_xattrs(file_.fd.get()) : Xattrs{};
    if (!xattrs) return fail(xattrs.error());
    const auto after = vouched_ ? file_.status : status_of(file_.fd.get());
    if (!after) return fail(after.error());

    const bool unchanged = pass.intact && after->same_version(file_.status);
    // What /proc and /sys make up on each read has neither a true size nor a second reading.
    const bool made_up = pass.bytes != after->size;
    if (unchanged && (!is_fresh() || pass.digest == unconfirmed_ || (made_up && passes_ > 0))) {
        job.result = {.status = *after, .digest = pass.digest, .xattrs = std::move(*xattrs)};
        job.result.status->size = pass.bytes;
        return true;
    }
    if (++passes_ == most_passes) return fail({0, "kept changing while it was read"});
    unconfirmed_ = unchanged ? pass.digest : Digest();
    file_.status = *after;
    began_ = Timestamp::now();
    return false;
}

}  // namespace fhash
