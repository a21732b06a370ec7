#pragma once

#include <deque>

#include "pipeline/work_queue.hpp"

namespace fhash {

/// One thread's share of the hashing: it opens files and keeps its lanes full of them.
class Worker {
public:
    Worker(ReadContext& context, WorkQueue& queue)
        : context_(context), queue_(queue), reader_(context) {}
    Worker(const Worker&) = delete;
    ~Worker();

    /// Does a short spell of work. False if it found none, and holds none.
    bool work(bool may_take_more = true);

private:
    using Feed = std::unique_ptr<FileFeed>;

    Scheduler& scheduler_for(const Algorithm& algorithm);
    bool fill_lane(bool may_take_more);
    bool start_big_file();
    void open(Ticket& ticket, bool may_postpone);
    Result<OpenFile> open_regular(FileJob& job);
    void begin(Reading reading);
    void start(Feed feed);
    void collect_finished();
    void share_lanes();
    void adopt_lanes();
    bool hash_segment();

    ReadContext& context_;
    WorkQueue& queue_;
    Resolver resolver_;
    std::deque<Scheduler> schedulers_;  // one for each algorithm met
    std::size_t width_ = 1;             // of the latest

    std::deque<Ticket*> unopened_;
    std::deque<Feed> waiting_;  // for the disk
    std::vector<Feed> running_;
    std::vector<Feed> spare_;          // the last is for the file that is being opened
    bool expects_small_file_ = false;  // and a cached one, like the last

    FileReader reader_;  // for Merkle trees, which take all lanes at once
    FileView view_;
};

}  // namespace fhash
