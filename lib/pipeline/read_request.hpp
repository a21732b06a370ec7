// A request goes in, and a result comes out.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "entry/entry.hpp"

namespace fhash {

struct Window;

/// Sees a file's content in the same reading as the digests, on one thread at a time.
class WindowSink {
public:
    virtual ~WindowSink() = default;
    /// A pass begins, and any earlier one is void. The file may yet turn out to have another size.
    virtual void begin(std::uint64_t size) = 0;
    virtual void take(const Window& window) = 0;
    /// If not, it sees nothing where the result is shared with another hard link.
    virtual bool needs_every_link() const { return false; }
};

/// How far a file has been found to lead to its checkpoints.
struct Bookmark {
    std::uint64_t offset = 0;
    Timestamp mtime;
    Timestamp ctime;
    /// Each algorithm's checkpoint there.
    std::string state;

    bool operator==(const Bookmark&) const = default;
};

/// What a big file probably holds. The result is the same without, but for its speed.
struct ExpectedContent {
    Checksums checksums;
    /// Under another, a difference is probably an edit, and not worth locating.
    std::optional<Timestamp> mtime;
    /// What lies before it is not read, if the file and the checkpoints are as they were.
    Bookmark from;
    /// Optional, on any thread.
    std::function<void(Bookmark)> on_progress;

    /// Null unless they have checkpoints.
    static std::shared_ptr<ExpectedContent> of(const Checksums& recorded);
};

struct ReadRequest {
    Location location;
    Access access = Access::walked;
    /// At least one. The file is read once for all of them.
    AlgorithmList algorithms;
    bool wants_xattrs = false;
    bool wants_flags = false;
    /// For a file that is being appended to: of the bytes that it has when opened, only so many.
    std::optional<std::uint64_t> prefix;
    /// Optional.
    std::shared_ptr<WindowSink> sink;
    /// Optional.
    std::shared_ptr<const ExpectedContent> expected;
    /// Optional: those to try. `algorithms` then begins with one of parts, once for each.
    std::vector<std::uint64_t> part_sizes;
    /// Where the cache is bypassed: pages that cannot be dropped are an error, and not only a note.
    bool must_reach_disk = false;

    bool is_stream() const { return access == Access::stream || access == Access::standard_input; }
};

struct ReadResult {
    /// As it was while the content was read, but with the number of bytes read as its size.
    std::optional<FileStatus> status;
    /// There are checksums or an error, never both.
    Checksums checksums;
    std::optional<Error> error;
    Xattrs xattrs;
    std::uint32_t flags = 0;
};

/// A request on its way through the workers.
struct Ticket {
    class Owner {
    public:
        /// The ticket has its result. Called once, on any thread.
        virtual void on_result(Ticket& ticket) = 0;

    protected:
        ~Owner() = default;
    };

    ReadRequest request;
    ReadResult result;
    Owner* owner = nullptr;
    /// The inode whose other hard links wait for this result.
    std::optional<FileId> leads;
    /// It counts as one of the few streams that a spinning disk is allowed.
    bool holds_hdd_slot = false;
    /// Its place among all tickets.
    std::uint64_t number = 0;
    /// Its size, while it is being read as a big file.
    std::uint64_t big_bytes = 0;
    std::atomic<bool> done{false};
};

/// Takes the entry's location.
ReadRequest request_for(Entry& entry, const AlgorithmList& algorithms, bool wants_xattrs);
/// Completes the entry, which is Access::gone if the file has vanished, and gives it its location
/// back.
void take_result(Entry& entry, Ticket& read);

}  // namespace fhash
