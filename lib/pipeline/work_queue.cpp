#include "pipeline/work_queue.hpp"

#include <algorithm>

namespace fhash {
namespace {

constexpr std::size_t most_waiting_big_files = 512;
constexpr std::size_t largest_share = 32;
// One stream's read-ahead is on its way while the other's is being hashed. Direct reads have none,
// so two streams would only seek.
std::size_t hdd_slots(const ReadOptions& options) { return options.bypass_cache ? 1 : 2; }

}  // namespace

WorkQueue::WorkQueue(const ReadContext& context, std::function<void(std::size_t)> need_workers)
    : context_(context), need_workers_(std::move(need_workers)) {}

void WorkQueue::announce_request() {
    changed_.notify_one();
    if (context_.has_high_latency()) requested_.notify_one();
}

void WorkQueue::post_task(std::shared_ptr<Task> task) {
    std::unique_lock lock(mutex_);
    // Those that their waiter has run itself are no work.
    while (!tasks_.empty() && tasks_.front()->claimed()) tasks_.pop_front();
    tasks_.push_back(std::move(task));
    const std::size_t count = task_count_ = tasks_.size();
    lock.unlock();
    announce_request();
    need_workers_(count);
}

std::shared_ptr<Task> WorkQueue::take_task() {
    if (task_count_.load(std::memory_order_relaxed) == 0) return nullptr;
    const std::scoped_lock lock(mutex_);
    if (tasks_.empty()) return nullptr;
    std::shared_ptr<Task> task = std::move(tasks_.front());
    tasks_.pop_front();
    task_count_ = tasks_.size();
    return task;
}

void WorkQueue::post_unopened(std::span<Ticket* const> tickets) {
    std::unique_lock lock(mutex_);
    for (Ticket* ticket : tickets) ticket->number = tickets_++;
    unopened_.insert(unopened_.end(), tickets.begin(), tickets.end());
    const std::size_t count = unopened_count_ = unopened_.size();
    lock.unlock();
    announce_request();
    need_workers_(count);
}

bool WorkQueue::may_open_more() const {
    return !unopened_.empty() &&
           big_.size() < (context_.options().keep_order ? 1 : most_waiting_big_files);
}

void WorkQueue::take_unopened(std::deque<Ticket*>& mine) {
    if (unopened() == 0) return;
    const std::scoped_lock lock(mutex_);
    if (!may_open_more()) return;
    const std::size_t share =
        std::clamp<std::size_t>(unopened_.size() / (2 * context_.threads()), 1,
                                context_.options().keep_order ? 1 : largest_share);
    const auto end = unopened_.begin() + static_cast<std::ptrdiff_t>(share);
    mine.insert(mine.end(), unopened_.begin(), end);
    unopened_.erase(unopened_.begin(), end);
    unopened_count_ = unopened_.size();
    if (!unopened_.empty()) announce_request();
}

bool WorkQueue::begin_dedication() {
    std::size_t count = dedicated_;
    return count < context_.jobs() / 2 && dedicated_.compare_exchange_strong(count, count + 1);
}

void WorkQueue::post_big(const BigFile& file) {
    const std::scoped_lock lock(mutex_);
    const auto is_earlier = [&](const BigFile& other) {
        return other.ticket->number < file.ticket->number;
    };
    big_.insert(std::partition_point(big_.begin(), big_.end(), is_earlier), file);
    big_bytes_ += file.size;
    big_count_ = big_.size();
    changed_.notify_one();
}

bool WorkQueue::may_start(const BigFile& file) const {
    if (file.is_rotational && hdd_slots_taken_ == hdd_slots(context_.options())) return false;
    if (!context_.options().keep_order) return true;
    return &file == &big_.front() &&
           (big_bytes_begun_ == 0 || context_.has_time_for(big_bytes_begun_ + file.size));
}

// The oldest goes first, so that results flow; but a file that would end long after all the
// others is the critical path, and goes before it.
Ticket* WorkQueue::take_big(std::size_t lanes_per_worker, std::size_t held) {
    if (big_count_.load(std::memory_order_relaxed) == 0) return nullptr;
    const std::scoped_lock lock(mutex_);
    // An uneven split ends in halving a worker's files, which then leave wide kernels half empty.
    if (held * context_.jobs() >= big_files_begun_ + big_.size() + unopened_.size()) return nullptr;
    auto chosen = std::find_if(big_.begin(), big_.end(),
                               [&](const BigFile& file) { return may_start(file); });
    if (chosen == big_.end()) return nullptr;
    const auto largest = std::max_element(
        chosen, big_.end(), [](const BigFile& a, const BigFile& b) { return a.size < b.size; });
    if (!largest->is_rotational && !context_.options().keep_order &&
        largest->size >= big_bytes_ / (4 * context_.jobs() * lanes_per_worker))
        chosen = largest;

    Ticket* const ticket = chosen->ticket;
    ticket->holds_hdd_slot = chosen->is_rotational;
    hdd_slots_taken_ += chosen->is_rotational ? 1 : 0;
    big_bytes_ -= chosen->size;
    big_bytes_begun_ += ticket->big_bytes = chosen->size;
    ++big_files_begun_;
    big_.erase(chosen);
    big_count_ = big_.size();
    if (has_work()) announce_request();
    return ticket;
}

void WorkQueue::post_segments(std::shared_ptr<TreeFile> file) {
    need_workers_(file->segments());
    const std::scoped_lock lock(mutex_);
    segments_.push_back({std::move(file), 0});
    segment_count_ = segments_.size();
    changed_.notify_all();
}

std::optional<WorkQueue::Segment> WorkQueue::take_segment() {
    if (!has_segments()) return std::nullopt;
    const std::scoped_lock lock(mutex_);
    if (segments_.empty()) return std::nullopt;
    Segment segment = segments_.front();
    if (++segments_.front().index == segment.file->segments()) segments_.pop_front();
    segment_count_ = segments_.size();
    return segment;
}

void WorkQueue::post_pieces(SomePieces pieces) {
    need_workers_(pieces.end - pieces.index);
    const std::scoped_lock lock(mutex_);
    pieces_.push_back(std::move(pieces));
    split_count_ = pieces_.size();
    changed_.notify_all();
}

std::optional<WorkQueue::SomePieces> WorkQueue::take_piece() {
    if (!has_pieces()) return std::nullopt;
    const std::scoped_lock lock(mutex_);
    if (pieces_.empty()) return std::nullopt;
    SomePieces taken = pieces_.front();
    if (++pieces_.front().index == taken.end) pieces_.pop_front();
    split_count_ = pieces_.size();
    return taken;
}

void WorkQueue::hand_over(Feeds feeds) {
    const std::scoped_lock lock(mutex_);
    handed_over_.push_back(std::move(feeds));
    handed_count_ = handed_over_.size();
    changed_.notify_one();
}

WorkQueue::Feeds WorkQueue::take_handed_over() {
    if (handed_count_.load(std::memory_order_relaxed) == 0) return {};
    const std::scoped_lock lock(mutex_);
    if (handed_over_.empty()) return {};
    Feeds feeds = std::move(handed_over_.back());
    handed_over_.pop_back();
    handed_count_ = handed_over_.size();
    return feeds;
}

void WorkQueue::complete(Ticket& ticket) {
    for (Ticket* follower : hard_links_.share(ticket)) complete(*follower);
    if (ticket.big_bytes > 0) {
        const std::scoped_lock lock(mutex_);
        hdd_slots_taken_ -= ticket.holds_hdd_slot ? 1 : 0;
        big_bytes_begun_ -= ticket.big_bytes;
        --big_files_begun_;
        if (!big_.empty()) changed_.notify_one();
    }
    ticket.owner->on_result(ticket);
}

void WorkQueue::raise(std::atomic<bool>& flag) {
    flag = true;
    if (awaited_ != &flag) return;
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
}

bool WorkQueue::has_work() const {
    return !tasks_.empty() || may_open_more() || !segments_.empty() || !pieces_.empty() ||
           !handed_over_.empty() || std::any_of(big_.begin(), big_.end(), [&](const BigFile& file) {
               return may_start(file);
           });
}

void WorkQueue::wait(const std::atomic<bool>* awaited) {
    std::unique_lock lock(mutex_);
    const auto ready = [&] { return closed() || has_work() || (awaited != nullptr && *awaited); };
    ++idle_;
    if (awaited == nullptr) {
        changed_.wait(lock, ready);
    } else {
        awaited_ = awaited;
        changed_.wait_for(lock, std::chrono::milliseconds(20), ready);
        awaited_ = nullptr;
        // This thread may turn to other duties, and must not swallow a call meant for a worker.
        if (has_work()) changed_.notify_one();
    }
    --idle_;
}

void WorkQueue::wait_for_far_store() {
    std::unique_lock lock(mutex_);
    requested_.wait(lock, [&] {
        return closed() || (context_.has_high_latency() && (!tasks_.empty() || may_open_more()));
    });
}

void WorkQueue::widen() {
    need_workers_(task_count_ + unopened() + 1);
    requested_.notify_all();
}

void WorkQueue::close(std::exception_ptr failure) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = std::move(failure);
    closed_ = true;
    changed_.notify_all();
    requested_.notify_all();
}

void WorkQueue::rethrow_failure() {
    if (!closed()) return;
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
}

}  // namespace fhash
