#pragma once

#include <deque>

#include "pipeline/small_files.hpp"
#include "pipeline/work_queue.hpp"

namespace fhash {

/// One thread's share of the work: it runs tasks, opens files and keeps its lanes full of them.
class Worker {
public:
    Worker(ReadContext& context, WorkQueue& queue, std::size_t index);
    Worker(const Worker&) = delete;

    /// Does a short spell of work. False if it found none, and holds none.
    bool work();
    /// Sleeps until there may be some.
    void wait();
    Workspace& workspace() { return workspace_; }

private:
    using Feed = std::unique_ptr<FileFeed>;

    /// It is there to wait for a far store, and takes one task or small file at a time.
    bool is_extra() const { return workspace_.thread >= context_.jobs(); }
    bool work_as_extra();
    bool run_task();
    bool open_next();
    bool should_postpone(const Feed& feed, bool is_on_spinning_disk) const;
    void settle_dedication();
    bool has_free_lane() const;
    bool fill_lane();
    bool start_big_file(std::size_t held);
    bool start_piece();
    void post_pieces(const std::shared_ptr<SplitFile>& file);
    void end_piece(Feed feed);
    void finish_or_restart(Feed feed, bool is_answered);
    void fit_width(const Ticket& ticket);
    void open(Ticket& ticket, bool may_postpone);
    void begin(Feed feed);
    void start(Feed feed);
    void collect_finished();
    void share_lanes();
    void adopt_lanes();
    bool hash_segment();

    ReadContext& context_;
    WorkQueue& queue_;
    Workspace workspace_;
    Schedulers lanes_;
    std::size_t width_ = 1;  // how many files of the latest request's kind fill the lanes

    std::deque<Ticket*> unopened_;
    std::deque<Feed> waiting_;  // for the disk
    std::vector<Feed> running_;
    FeedPool spare_{context_};
    SmallFiles small_files_{context_};
    bool is_dedicated_ = false;
    bool expects_small_file_ = false;  // and a cached one, like the last
};

}  // namespace fhash
