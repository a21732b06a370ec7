#include "pipeline/stability.hpp"

#include <thread>

#include "fs/unchanged.hpp"

namespace fhash {
namespace {

constexpr int most_passes = 4;

bool is_same_version(const FileStatus& now, const FileStatus& version) {
    return version.type == FileType::block_device ? now.id == version.id
                                                  : now.same_version(version);
}

}  // namespace

Seconds rest_of_tick(const FileStatus& status, Timestamp now) {
    const Seconds age(now.seconds_since(status.ctime));
    const Seconds tick = tick_of(status.ctime);
    // A ctime further ahead comes from another clock, and the next write will not repeat it.
    return age < tick && age > -tick ? tick - std::max(age, Seconds(0)) : Seconds(0);
}

Seconds pause_that_spares_a_pass(const FileStatus& status, Timestamp now) {
    constexpr double bytes_per_second = 1e9;  // in one lane, on a fast core
    const Seconds rest = rest_of_tick(status, now);
    return rest.count() * bytes_per_second < static_cast<double>(status.size) ? rest : Seconds(0);
}

bool ctime_predates(const FileStatus& status, Timestamp pass_began) {
    constexpr double beyond_any_tick_or_skew = 3;
    return pass_began.seconds_since(status.ctime) > beyond_any_tick_or_skew;
}

StabilityCheck::Outcome StabilityCheck::after_pass(const Pass& pass, const FileStatus& after,
                                                   Timestamp now) {
    const bool unchanged = pass.intact && after.same_version(before_);
    if (unchanged && rest_of_tick(before_, began_) == Seconds(0)) return Outcome::stable;

    // A whole second is time enough to tear two passes alike, so such a tick is waited out.
    const bool coarse = after.ctime.nanoseconds == 0;
    // What /proc and /sys make up on each read has neither a true size nor a second reading.
    const bool generated = pass.bytes != after.size && passes_ > 0;
    if (unchanged && (generated || (!coarse && pass.checksums.match(unconfirmed_))))
        return Outcome::stable;
    if (++passes_ == most_passes) return Outcome::keeps_changing;

    unconfirmed_ = unchanged ? pass.checksums : Checksums();
    pause_ = coarse ? rest_of_tick(after, now) : Seconds(0);
    before_ = after;
    began_ = pause_ > Seconds(0) ? Timestamp{after.ctime.seconds + 3} : now;
    return Outcome::read_again;
}

Error changed_while_read() { return {0, "changed while it was read"}; }

Result<OpenFile> open_version(Resolver& resolver, const Location& location,
                              const FileStatus& version) {
    std::this_thread::sleep_for(rest_of_tick(version, Timestamp::now()));
    auto opened = resolver.open(location);
    if (!opened) return opened;
    if (!is_same_version(opened->status, version)) return changed_while_read();
    opened->status = version;
    return opened;
}

std::optional<Error> check_version(const OpenFile& file) {
    const auto now = status_of(file.fd.get());
    if (!now) return now.error();
    if (!is_same_version(*now, file.status)) return changed_while_read();
    return std::nullopt;
}

}  // namespace fhash
