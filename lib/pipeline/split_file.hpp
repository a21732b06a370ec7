#pragma once

#include <mutex>

#include "pipeline/file_feed.hpp"

namespace fhash {

/// A big file that is checked against its checkpoints, a piece in each lane of every thread.
class SplitFile {
public:
    /// Whether the feed's open file is one for this. Otherwise the feed reads it in one lane.
    static bool suits(const FileFeed& feed);

    explicit SplitFile(std::unique_ptr<FileFeed> feed);

    const FileFeed& feed() const { return *feed_; }
    /// The first and the end of those that may be begun now. Call again whenever one has ended.
    std::pair<std::size_t, std::size_t> next_pieces(const ReadContext& context);

    /// Call once for each piece, from any thread. True for the last call.
    bool take(std::size_t piece, const Pass& pass);
    /// After that, the file's own feed. If `is_answered` is left false, it is ready to start: only
    /// the serial hash can tell a bad piece from a bad checkpoint, and give the file's digest.
    std::unique_ptr<FileFeed> conclude(std::size_t map_size, bool& is_answered);

private:
    Bookmark bookmark_at(std::size_t piece) const;
    bool may_run_at_once(std::size_t count, const ReadContext& context) const;

    std::unique_ptr<FileFeed> feed_;
    const ExpectedContent& expected_;
    Checksums recorded_;  // by the algorithms of the request
    Pieces pieces_;
    bool leaves_bookmarks_;
    bool locates_damage_;

    std::mutex mutex_;
    std::bitset<Pieces::most> passed_;
    std::bitset<Pieces::most> failed_;
    std::size_t wanted_ = pieces_.count();
    std::size_t begun_ = 0;
    std::size_t ended_ = 0;
    std::size_t proven_ = 0;  // all pieces before this one have passed
};

}  // namespace fhash
