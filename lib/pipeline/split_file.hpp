#pragma once

#include "pipeline/file_feed.hpp"

namespace fhash {

/// A big file that is hashed in pieces, one in each lane of every thread.
class SplitFile {
public:
    /// Whether the feed's open file is one for this. Otherwise the feed reads it in one lane.
    static bool suits(const FileFeed& feed) { return has_parts(feed) || has_checkpoints(feed); }
    static std::shared_ptr<SplitFile> of(std::unique_ptr<FileFeed> feed) {
        return has_parts(*feed) ? into_parts(std::move(feed)) : at_checkpoints(std::move(feed));
    }

    SplitFile(const SplitFile&) = delete;
    virtual ~SplitFile() = default;

    const FileFeed& feed() const { return *feed_; }
    /// It begins at a multiple of 4 KiB.
    virtual Range range(std::size_t piece) const = 0;
    virtual Stretch stretch(std::size_t piece, const Algorithm& algorithm) const = 0;
    /// The first and the end of those that may be begun now. Call again whenever one has ended.
    virtual std::pair<std::size_t, std::size_t> next_pieces(const ReadContext& context) = 0;

    /// Call once for each piece, from any thread. True for the last call.
    virtual bool take(std::size_t piece, const Pass& pass) = 0;
    /// After that, the file's own feed. If `is_answered` is left false, it is ready to start.
    virtual std::unique_ptr<FileFeed> conclude(std::size_t map_size, bool& is_answered) = 0;

protected:
    explicit SplitFile(std::unique_ptr<FileFeed> feed) : feed_(std::move(feed)) {
        feed_->begin_reading(0);
    }

    std::unique_ptr<FileFeed> feed_;

private:
    // In split_into_parts.cpp: its algorithm hashes parts, each by itself.
    static bool has_parts(const FileFeed& feed);
    static std::shared_ptr<SplitFile> into_parts(std::unique_ptr<FileFeed> feed);
    // In split_at_checkpoints.cpp: it is checked against recorded states of a chained hash.
    static bool has_checkpoints(const FileFeed& feed);
    static std::shared_ptr<SplitFile> at_checkpoints(std::unique_ptr<FileFeed> feed);
};

}  // namespace fhash
