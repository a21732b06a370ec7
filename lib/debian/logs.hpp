#pragma once

#include <mutex>

#include "compare/comparison.hpp"
#include "debian/logrotate.hpp"
#include "entry/entry.hpp"
#include "pipeline/read_context.hpp"

namespace fhash {

/// Tells a log that has grown or been rotated from one that was edited or wiped.
class Logs final : public LogCheck {
public:
    /// `root` is a real path, and its files were as they are recorded at `recorded_at` or later.
    Logs(std::string root, Timestamp recorded_at)
        : root_(std::move(root)), recorded_at_(recorded_at) {}

    bool still_begins_with(const Entry& recorded, ReadContext& context) override;
    bool was_rotated_to(const Location& copy, const Entry& recorded, ReadContext& context) override;

private:
    Rotation rotation_of(const std::string& log);

    std::string root_;
    Timestamp recorded_at_;
    std::once_flag read_once_;
    LogRetention retention_;
};

}  // namespace fhash
