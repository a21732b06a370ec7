#pragma once

#include <vector>

#include "base/timestamp.hpp"
#include "debian/logrotate.hpp"

namespace fhash {

/// A log and its rotated copies, as they are found.
struct LogFamily {
    struct File {
        /// A copy's name and mtime are anyone's to choose, but not this.
        Timestamp born;
        Timestamp written;
        bool is_empty = false;
        bool is_compressed = false;
    };
    /// Of a file whose bytes none of them begins with any more.
    struct Record {
        Timestamp written;
        /// It was still there then.
        Timestamp seen;
        bool is_of_copy = false;
    };

    std::optional<File> log;
    std::vector<File> copies;

    /// Whether they are as rotations leave them that have dropped the recorded file, and not as an
    /// edit or a wipe does. fhash-rules(5) has the conditions in words.
    bool has_rotated_out(const Record& record, const Rotation& rotation) const;
};

}  // namespace fhash
