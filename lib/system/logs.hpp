#pragma once

#include <mutex>

#include "entry/entry.hpp"
#include "pipeline/read_context.hpp"
#include "system/logrotate.hpp"

namespace fhash {

/// Tells a log that has grown or been rotated from one that was edited or wiped.
class Logs {
public:
    /// `root` is a real path.
    explicit Logs(std::string root) : root_(std::move(root)) {}

    /// Whether the recorded bytes begin the file or one of its rotated copies, or are so old that
    /// the last copy to hold them has been dropped in its turn. Safe from any thread.
    bool still_begin_with(const Entry& recorded, ReadContext& context);

private:
    std::size_t copies_kept(const std::string& log);

    std::string root_;
    std::once_flag read_once_;
    LogRetention retention_;
};

}  // namespace fhash
