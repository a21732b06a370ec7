#pragma once

#include <condition_variable>
#include <deque>
#include <exception>

#include "pipeline/hard_links.hpp"
#include "pipeline/split_file.hpp"
#include "pipeline/task.hpp"
#include "pipeline/tree_file.hpp"

namespace fhash {

/// All the work that no worker holds, and the place where idle workers wait. Safe from any thread.
class WorkQueue {
public:
    /// Big files are not begun by whoever finds them, but shared out from here.
    struct BigFile {
        Ticket* ticket;
        std::uint64_t size;
        bool is_rotational;  // it is cold, on a spinning disk
    };
    struct Segment {
        std::shared_ptr<TreeFile> file;
        std::uint64_t index;
    };
    /// From `index` up to `end`.
    struct SomePieces {
        std::shared_ptr<SplitFile> file;
        std::size_t index;
        std::size_t end;
    };
    using Feeds = std::vector<std::unique_ptr<FileFeed>>;

    /// `need_workers` is told how many threads the waiting work could keep busy.
    WorkQueue(const ReadContext& context, std::function<void(std::size_t)> need_workers);

    void post_task(std::shared_ptr<Task> task);
    std::shared_ptr<Task> take_task();

    void post_unopened(std::span<Ticket* const> tickets);
    /// Moves a fair share of the unopened files to `mine`, unless enough big ones are waiting.
    void take_unopened(std::deque<Ticket*>& mine);
    std::size_t unopened() const { return unopened_count_.load(std::memory_order_relaxed); }

    void post_big(const BigFile& file);
    /// For a worker that holds `held` big files. Nothing if that is its share of all in sight.
    Ticket* take_big(std::size_t lanes_per_worker, std::size_t held);

    void post_segments(std::shared_ptr<TreeFile> file);
    bool has_segments() const { return segment_count_.load(std::memory_order_relaxed) > 0; }
    std::optional<Segment> take_segment();

    void post_pieces(SomePieces pieces);
    bool has_pieces() const { return split_count_.load(std::memory_order_relaxed) > 0; }
    /// The one at `index`.
    std::optional<SomePieces> take_piece();

    /// Whether a worker waits that nobody has yet handed anything to.
    bool has_idle_worker() const {
        return idle_.load(std::memory_order_relaxed) >
               handed_count_.load(std::memory_order_relaxed);
    }
    /// Half-hashed files, for an idle worker.
    void hand_over(Feeds feeds);
    Feeds take_handed_over();

    HardLinks& hard_links() { return hard_links_; }
    /// The ticket has its result.
    void complete(Ticket& ticket);

    /// Sets a flag, and wakes the submitting thread if it waits for that one. The flag's owner may
    /// be gone as soon as it is set.
    void raise(std::atomic<bool>& flag);
    /// Sleeps until there may be work. The submitting thread also wakes for `awaited`, and now
    /// and then.
    void wait(const std::atomic<bool>* awaited = nullptr);
    /// The same for a thread beyond the jobs, which takes only tasks and unopened files.
    void wait_for_far_store();
    /// ReadContext::threads() has grown.
    void widen();
    /// Workers leave; with a `failure`, the submitting thread rethrows it.
    void close(std::exception_ptr failure = nullptr);
    bool closed() const { return closed_.load(std::memory_order_relaxed); }
    void rethrow_failure();

    /// Whether one more worker may keep to big files. Half of them at least must not.
    bool begin_dedication();
    void end_dedication() { --dedicated_; }

private:
    bool may_open_more() const;
    bool may_start(const BigFile& file) const;
    bool has_work() const;
    void announce_request();

    const ReadContext& context_;
    std::function<void(std::size_t)> need_workers_;
    HardLinks hard_links_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::condition_variable requested_;
    std::deque<std::shared_ptr<Task>> tasks_;
    std::deque<Ticket*> unopened_;
    std::deque<BigFile> big_;
    std::uint64_t tickets_ = 0;
    std::uint64_t big_bytes_ = 0;
    std::uint64_t big_bytes_begun_ = 0;
    std::size_t big_files_begun_ = 0;
    std::size_t hdd_slots_taken_ = 0;
    std::deque<Segment> segments_;  // of each file, the next one
    std::deque<SomePieces> pieces_;
    std::vector<Feeds> handed_over_;
    std::exception_ptr failure_;

    // Mirrors of the above, so that a busy worker can look without locking.
    alignas(64) std::atomic<std::size_t> unopened_count_{0};
    alignas(64) std::atomic<std::size_t> big_count_{0};
    std::atomic<std::size_t> task_count_{0};
    std::atomic<std::size_t> segment_count_{0};
    std::atomic<std::size_t> split_count_{0};
    std::atomic<std::size_t> handed_count_{0};
    std::atomic<std::size_t> idle_{0};
    std::atomic<const std::atomic<bool>*> awaited_{nullptr};
    std::atomic<bool> closed_{false};
    std::atomic<std::size_t> dedicated_{0};
};

}  // namespace fhash
