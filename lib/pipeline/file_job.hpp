#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "fs/resolver.hpp"
#include "fs/xattrs.hpp"
#include "hash/algorithm.hpp"

namespace fhash {

struct FileResult {
    /// As it was while the content was read, but with the number of bytes read as its size.
    std::optional<FileStatus> status;
    Digest digest;
    Xattrs xattrs;
    /// There is a digest or an error, never both.
    std::optional<Error> error;
};

/// One file to hash. A subclass carries whatever else is needed when the result comes back.
struct FileJob {
    enum class Source : std::uint8_t {
        /// A walk saw a regular file there.
        found,
        /// A list names it. It is examined first, so that a FIFO or device is never opened.
        listed,
        /// A pipe or device that the user named: read in its turn, however long that takes.
        stream,
        standard_input,
    };

    FileJob() = default;
    FileJob(FileJob&&) = default;
    FileJob& operator=(FileJob&&) = default;
    virtual ~FileJob() = default;

    Location location;
    /// Null: nothing is read, and the job only keeps its place in the order.
    const Algorithm* algorithm = nullptr;
    Source source = Source::found;
    bool wants_xattrs = false;
    FileResult result;
};

/// A job's place in the order. Once `done`, only the thread that submitted it may touch it.
struct Ticket {
    explicit Ticket(std::unique_ptr<FileJob> submitted) : job(std::move(submitted)) {}

    std::unique_ptr<FileJob> job;
    /// The inode whose other hard links wait for this result.
    std::optional<FileId> leads;
    /// It counts as one of the few streams that a spinning disk is allowed.
    bool holds_hdd_slot = false;
    std::atomic<bool> done{false};
};

}  // namespace fhash
