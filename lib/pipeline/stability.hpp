// The one rule for files that change while they are read.
//
// A pass over a file counts if the file's status is the same before and after it. But timestamps
// tick coarsely, so a file that changed within the last tick can change again without a trace. For
// such a file a second pass must agree with the first or, where a pass cannot be repeated, the
// reader waits until the tick is over.
#pragma once

#include "base/units.hpp"
#include "fs/resolver.hpp"
#include "hash/checksums.hpp"

namespace fhash {

/// What one pass over a whole file came to.
struct Pass {
    Checksums checksums;
    std::uint64_t bytes = 0;
    bool intact = true;  // no mapping was poisoned
    std::optional<Error> error;
};

/// Decides for one file. It looks at neither the disk nor the clock.
class StabilityCheck {
public:
    enum class Outcome { stable, read_again, keeps_changing };

    /// The first pass begins `now`.
    StabilityCheck(const FileStatus& before, Timestamp now) : before_(before), began_(now) {}

    /// Any further pass begins `now`, after waiting for pause().
    Outcome after_pass(const Pass& pass, const FileStatus& after, Timestamp now);
    Seconds pause() const { return pause_; }

private:
    FileStatus before_;
    Timestamp began_;
    int passes_ = 0;
    Checksums unconfirmed_;
    Seconds pause_{0};
};

/// For how much longer a write could leave the file's ctime as it is.
Seconds rest_of_tick(const FileStatus& status, Timestamp now);
/// The rest of the tick if that is shorter than a second pass, and else nothing.
Seconds pause_that_spares_a_pass(const FileStatus& status, Timestamp now);
/// Whether a status that was taken after a pass shows alone that the file held still.
bool ctime_predates(const FileStatus& status, Timestamp pass_began);

Error changed_while_read();

/// For reading parts of a file: opens it if it is still `version`, which becomes its status, once
/// any further write would show. A block device is known by its identity alone.
Result<OpenFile> open_version(Resolver& resolver, const Location& location,
                              const FileStatus& version);
/// Whether what was read since open_version is of that version.
[[nodiscard]] std::optional<Error> check_version(const OpenFile& file);

}  // namespace fhash
