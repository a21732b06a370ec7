// The one test of whether a file need not be read again.
#pragma once

#include "base/timestamp.hpp"
#include "base/units.hpp"

namespace fhash {

/// What a write to a file changes.
struct Stamp {
    std::uint64_t size = 0;
    Timestamp mtime;
    Timestamp ctime;
};

/// Reproducible images give every file the mtime 0 or 1, which says nothing about any.
inline bool is_placeholder(Timestamp mtime) {
    return mtime.nanoseconds == 0 && (mtime.seconds == 0 || mtime.seconds == 1);
}

/// How long two writes may be apart and yet both get this time.
Seconds tick_of(Timestamp file_time);

/// Whether a file still has the content that was read, with this size and mtime, no earlier than
/// `read_at`. Any write moves the ctime, also one that sets the mtime back.
bool is_unchanged(const Stamp& now, std::uint64_t size, Timestamp mtime, Timestamp read_at);

/// File times lag the clock by up to a tick. Returns once a change would get a ctime after
/// `moment`.
void wait_for_file_times(Timestamp moment);

}  // namespace fhash
