#pragma once

#include "entry/record_check.hpp"

namespace fhash {

/// Whether the file could have been written again, after it was hashed, without a new mtime.
inline bool too_recent_to_trust(Timestamp mtime, Timestamp scan) {
    // Whole seconds suggest a file system that keeps no more; FAT keeps only even ones.
    const double tick = mtime.nanoseconds == 0 ? 2 : 0.05;
    return scan.seconds_since(mtime) <= tick;
}

/// The recorded content, if nothing shows that the file has been written.
inline Checksums unchanged_content(const Entry* recorded, const Entry& found, Timestamp last_scan) {
    const bool unchanged = recorded != nullptr && !recorded->corrupt &&
                           (recorded->check_error & check_part::content) == 0 &&
                           recorded->same_size_and_mtime(found) &&
                           !too_recent_to_trust(found.mtime.value_or(last_scan), last_scan);
    return unchanged ? recorded->checksums : Checksums();
}

}  // namespace fhash
