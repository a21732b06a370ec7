#pragma once

#include <deque>

#include "fs/batch_reader.hpp"
#include "pipeline/file_feed.hpp"

namespace fhash {

/// One worker's way to read runs of small, cached files in batches.
///
/// Each file's status is then taken by name. On a local file system, to rename or link a file
/// renews its ctime, so an old one shows that the name has led to this very content all along.
/// Whatever that does not cover is opened in the plain way.
class SmallFiles {
public:
    using Feed = std::unique_ptr<FileFeed>;

    explicit SmallFiles(ReadContext& context) : context_(context) {}

    /// Call for each file that is opened in the plain way: its neighbours may be like it.
    void note_plain_open(const FileFeed& feed, bool opened);
    /// If that promises to pay, reads the first few of `unopened` and takes them off it.
    void read_batch(std::deque<Ticket*>& unopened, Resolver& resolver, FeedPool& pool);

    /// The next unopened file has been tried in a batch, so a speculative read would fail again.
    bool has_refused() const { return refused_ > 0; }
    bool empty() const { return ready_.empty(); }
    /// It needs prefetch() and start().
    Feed take();

private:
    std::size_t batch_length(const std::deque<Ticket*>& unopened) const;

    ReadContext& context_;
    std::unique_ptr<BatchReader> reader_;
    std::size_t suitable_files_ = 0;
    std::optional<std::uint64_t> device_;  // of the last file, if that was suitable
    std::size_t refused_ = 0;              // the next unopened ones, which a batch has tried
    std::deque<Feed> ready_;
};

}  // namespace fhash
