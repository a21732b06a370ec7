#include "pipeline/worker.hpp"

#include <algorithm>

namespace fhash {
namespace {

// From here on, opening a file a second time costs nothing beside hashing it.
constexpr std::uint64_t big_file_size = 512 * kib;
// From here on, a file may well be the last to end.
constexpr std::uint64_t huge_file_size = 256 * mib;
// The queue depth that each worker offers a cold disk, and that all do.
constexpr std::size_t most_waiting = 32;
constexpr std::size_t most_waiting_in_all = 256;

bool is_big(const std::unique_ptr<FileFeed>& feed) { return feed->size() >= big_file_size; }

}  // namespace

Worker::Worker(ReadContext& context, WorkQueue& queue, std::size_t index)
    : context_(context), queue_(queue), workspace_(context, index), lanes_(context) {
    workspace_.resolver.latency.report = [this](Seconds latency, std::uint64_t device) {
        if (context_.note_latency(latency, device)) queue_.widen();
    };
}

void Worker::wait() { is_extra() ? queue_.wait_for_far_store() : queue_.wait(); }

bool Worker::work_as_extra() {
    if (running_.empty() && unopened_.empty() && !context_.has_high_latency()) return false;
    if (running_.empty()) return run_task() || open_next();
    lanes_.step();
    collect_finished();
    return true;
}

bool Worker::work() {
    if (is_extra()) return work_as_extra();
    if (running_.empty() && waiting_.empty()) adopt_lanes();
    settle_dedication();
    const bool did_other_work = !is_dedicated_ && (run_task() || hash_segment());
    // Timing the kernels may have changed the width since the running files were opened.
    if (!running_.empty()) fit_width(running_.back()->ticket());
    // Bounded, because some files end without taking a lane, and our caller has other duties.
    std::size_t filled = 0;
    while (filled < kernels::max_lanes + most_waiting && has_free_lane() && fill_lane()) ++filled;
    if (running_.empty()) return filled > 0 || did_other_work || !unopened_.empty();

    lanes_.step();
    collect_finished();
    if (queue_.has_idle_worker()) share_lanes();
    return true;
}

// Among small files a lane hardly advances, as the thread's time goes to opening them. So a worker
// with a huge file leaves that to the others, and takes only the big files that they find.
void Worker::settle_dedication() {
    const bool has_huge_file = std::any_of(running_.begin(), running_.end(), [](const Feed& feed) {
        return feed->size() >= huge_file_size;
    });
    if (has_huge_file == is_dedicated_ || context_.options().keep_order) return;
    if (is_dedicated_) queue_.end_dedication();
    is_dedicated_ = has_huge_file && queue_.begin_dedication();
}

bool Worker::has_free_lane() const {
    return running_.empty() || (running_.size() < width_ && !running_.back()->fills_lanes_alone());
}

bool Worker::run_task() {
    const std::shared_ptr<Task> task = queue_.take_task();
    if (task && task->claim()) {
        task->run(workspace_);
        queue_.raise(task->done);
    }
    return task != nullptr;
}

// A free lane takes the first of these that there is:
//
//   1. a small file that a batch has read                     it is still in the CPU's cache
//   2. a piece of a split file                                that file is open already
//   3. a big file, unless this is the last lane without one   big files must start early
//   4. an unopened file                                       to find the other big ones early
//   5. a big file, in the last lane too
//   6. a file that has been waiting for the disk              only now may the thread block
bool Worker::fill_lane() {
    if (!small_files_.empty()) {
        Feed feed = small_files_.take();
        fit_width(feed->ticket());
        begin(std::move(feed));
        return true;
    }
    const bool may_open =
        waiting_.size() < most_waiting && waiting_.size() * context_.jobs() < most_waiting_in_all &&
        !queue_.has_segments() && running_.size() + waiting_.size() < context_.files_per_job();
    if (may_open && start_piece()) return true;
    if (may_open && !queue_.has_pieces()) {
        const std::size_t big = std::count_if(running_.begin(), running_.end(), is_big) +
                                std::count_if(waiting_.begin(), waiting_.end(), is_big);
        if (big + 1 < width_ && start_big_file(big)) return true;
        if (open_next()) return true;
        if (big < width_ && start_big_file(big)) return true;
    }
    if (waiting_.empty()) return false;
    start(std::move(waiting_.front()));
    waiting_.pop_front();
    return true;
}

bool Worker::open_next() {
    if (unopened_.empty() && !is_dedicated_) queue_.take_unopened(unopened_);
    if (unopened_.empty()) return false;
    if (!is_extra() && waiting_.empty())
        small_files_.read_batch(unopened_, workspace_.resolver, spare_);
    if (!small_files_.empty()) return true;
    Ticket& ticket = *unopened_.front();
    unopened_.pop_front();
    expects_small_file_ &= !small_files_.has_refused();
    open(ticket, true);
    return true;
}

bool Worker::should_postpone(const Feed& feed, bool is_on_spinning_disk) const {
    if (TreeFile::suits(*feed)) return false;
    if (is_on_spinning_disk) return true;
    if (!context_.options().keep_order)
        return is_big(feed) && (is_extra() || !SplitFile::suits(*feed));
    // Near the time limit, the queue decides how much is still begun.
    return feed->size() > 0 &&
           (!context_.has_time_for(feed->size() * width_ * context_.threads()) ||
            (is_extra() && is_big(feed)));
}

bool Worker::start_big_file(std::size_t held) {
    Ticket* const ticket = queue_.take_big(width_, held);
    if (ticket == nullptr) return false;
    expects_small_file_ = false;
    open(*ticket, false);
    return true;
}

bool Worker::start_piece() {
    auto piece = waiting_.size() < width_ ? queue_.take_piece() : std::nullopt;
    if (!piece) return false;
    fit_width(piece->file->feed().ticket());
    Feed feed = spare_.take();
    if (feed->open_piece(std::move(piece->file), piece->index, context_.window_size(width_))) {
        start(std::move(feed));
    } else {
        waiting_.push_back(std::move(feed));
    }
    return true;
}

void Worker::post_pieces(const std::shared_ptr<SplitFile>& file) {
    if (const auto [first, end] = file->next_pieces(context_); first < end)
        queue_.post_pieces({file, first, end});
}

void Worker::end_piece(Feed feed) {
    const std::shared_ptr<SplitFile> file = feed->split_file();
    const bool was_last = file->take(feed->piece(), feed->end_pass());
    spare_.give_back(std::move(feed));
    if (!was_last) return post_pieces(file);
    bool is_answered = false;
    Feed whole = file->conclude(context_.window_size(width_), is_answered);
    finish_or_restart(std::move(whole), is_answered);
}

void Worker::finish_or_restart(Feed feed, bool is_answered) {
    if (!is_answered) return start(std::move(feed));
    queue_.complete(feed->ticket());
    spare_.give_back(std::move(feed));
}

void Worker::fit_width(const Ticket& ticket) {
    const AlgorithmList& algorithms = ticket.request.algorithms;
    width_ = 1;
    for (std::size_t i = 0; i < algorithms.size(); ++i)
        width_ = std::max(width_, lanes_.of(algorithms[i]).width());
}

void Worker::open(Ticket& ticket, bool may_postpone) {
    fit_width(ticket);
    Feed feed = spare_.take();
    const bool opened = feed->open(ticket, workspace_.resolver, expects_small_file_);
    expects_small_file_ =
        opened && feed->size() < FileReader::speculative_size / 2 && waiting_.empty();
    if (may_postpone) small_files_.note_plain_open(*feed, opened);
    const bool is_on_spinning_disk =
        opened && may_postpone && is_big(feed) &&
        context_.disks().is_cold_and_spinning(feed->file(), context_.options().bypass_cache);
    if (!opened) {
        queue_.complete(ticket);
    } else if (may_postpone && should_postpone(feed, is_on_spinning_disk)) {
        queue_.post_big({&ticket, feed->size(), is_on_spinning_disk});
    } else {
        const HardLinks::Role role = queue_.hard_links().join(ticket, feed->file());
        if (role == HardLinks::Role::reader) return begin(std::move(feed));
        if (role == HardLinks::Role::answered) queue_.complete(ticket);
    }
    spare_.give_back(std::move(feed));
}

void Worker::begin(Feed feed) {
    if (TreeFile::suits(*feed)) {
        queue_.post_segments(std::make_shared<TreeFile>(std::move(feed)));
    } else if (SplitFile::suits(*feed)) {
        post_pieces(SplitFile::of(std::move(feed)));
    } else if (feed->prefetch(context_.window_size(feed->fills_lanes_alone() ? 1 : width_)) ||
               is_extra()) {
        start(std::move(feed));
    } else {
        waiting_.push_back(std::move(feed));
    }
}

void Worker::start(Feed feed) { running_.emplace_back(std::move(feed))->start(lanes_); }

void Worker::collect_finished() {
    for (std::size_t i = running_.size(); i-- > 0;) {
        running_[i]->proceed();
        if (!running_[i]->pass_ended()) continue;
        Feed feed = std::exchange(running_[i], std::move(running_.back()));
        running_.pop_back();
        if (feed->split_file()) {
            end_piece(std::move(feed));
        } else {
            const bool is_answered = feed->conclude();
            finish_or_restart(std::move(feed), is_answered);
        }
    }
}

// A lane alone on a core runs faster than one among many, so an idle core takes every second one.
void Worker::share_lanes() {
    const auto movable_end = std::partition(running_.begin(), running_.end(), [](const Feed& feed) {
        return feed->unhashed() >= big_file_size / 2;
    });
    std::sort(running_.begin(), movable_end,
              [](const Feed& a, const Feed& b) { return a->unhashed() > b->unhashed(); });
    WorkQueue::Feeds given;
    for (std::ptrdiff_t i = 1; i < movable_end - running_.begin(); i += 2) {
        running_[i]->suspend();
        given.push_back(std::move(running_[i]));
    }
    if (given.empty()) return;
    std::erase(running_, nullptr);
    queue_.hand_over(std::move(given));
}

void Worker::adopt_lanes() {
    for (Feed& feed : queue_.take_handed_over()) {
        feed->resume(lanes_);
        running_.push_back(std::move(feed));
    }
}

bool Worker::hash_segment() {
    const auto segment = queue_.take_segment();
    if (!segment) return false;
    if (segment->file->hash_segment(segment->index, workspace_))
        queue_.complete(segment->file->ticket());
    return true;
}

}  // namespace fhash
