#pragma once

#include <mutex>

#include "debian/logrotate.hpp"
#include "entry/entry.hpp"
#include "pipeline/read_context.hpp"

namespace fhash {

/// Tells a log that has grown or been rotated from one that was edited or wiped.
class Logs {
public:
    /// `root` is a real path, and its files were as they are recorded at `recorded_at` or later.
    Logs(std::string root, Timestamp recorded_at)
        : root_(std::move(root)), recorded_at_(recorded_at) {}

    /// Whether the recorded bytes begin the file or one of its rotated copies, or are so old that
    /// the last copy to hold them has been dropped in its turn. Safe from any thread.
    bool still_begin_with(const Entry& recorded, ReadContext& context);

private:
    Rotation rotation_of(const std::string& log);

    std::string root_;
    Timestamp recorded_at_;
    std::once_flag read_once_;
    LogRetention retention_;
};

/// Whether the recorded bytes have left their file, and begin `copy` beside it.
bool was_rotated_to(const Location& copy, const Entry& recorded, ReadContext& context);

}  // namespace fhash
