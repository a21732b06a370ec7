#pragma once

#include <map>
#include <mutex>

#include "pipeline/file_feed.hpp"

namespace fhash {

/// A big file whose tree hash all threads compute together, a segment at a time.
class TreeFile {
public:
    /// Whether the feed's open file is one for this. Otherwise the feed reads it on one thread.
    static bool suits(const FileFeed& feed);

    explicit TreeFile(std::unique_ptr<FileFeed> feed);

    Ticket& ticket() const { return feed_->ticket(); }
    std::uint64_t segments() const { return segments_; }

    /// Call once for each segment, from any thread. True for the call that answered the ticket.
    bool hash_segment(std::uint64_t index, Workspace& workspace);

private:
    struct Segment {
        TreeHash::Nodes nodes;
        std::uint64_t zeros = 0;  // in place of nodes
    };

    std::unique_ptr<FileFeed> feed_;
    const Algorithm& algorithm_;
    std::uint64_t segments_;

    std::mutex mutex_;
    std::unique_ptr<TreeHash> tree_;
    Pass pass_;
    std::uint64_t segments_in_tree_ = 0;
    std::map<std::uint64_t, Segment> early_;  // finished before their predecessors
};

}  // namespace fhash
