#include "pipeline/worker.hpp"

#include <algorithm>

namespace fhash {
namespace {

// From here on, opening a file a second time costs nothing beside hashing it.
constexpr std::uint64_t big_file_size = 512 * kib;
// The queue depth that each worker offers a cold disk.
constexpr std::size_t most_waiting = 32;

bool is_big(const std::unique_ptr<FileFeed>& feed) { return feed->size() >= big_file_size; }

Error not_regular(FileType type) {
    return type == FileType::dir ? Error::system(EISDIR) : Error{0, "is not a regular file"};
}

}  // namespace

Worker::~Worker() {
    for (const Scheduler& scheduler : schedulers_) context_.record(scheduler);
}

Scheduler& Worker::scheduler_for(const Algorithm& algorithm) {
    for (Scheduler& scheduler : schedulers_) {
        if (&scheduler.choice().algorithm() == &algorithm) return scheduler;
    }
    return schedulers_.emplace_back(context_.choice(algorithm));
}

bool Worker::work(bool may_take_more) {
    if (may_take_more && running_.empty() && waiting_.empty()) adopt_lanes();
    const bool hashed_segment = may_take_more && hash_segment();
    // Bounded, because some files end without taking a lane, and our caller has other duties.
    std::size_t filled = 0;
    while (filled < kernels::max_lanes + most_waiting && running_.size() < width_ &&
           fill_lane(may_take_more))
        ++filled;
    if (running_.empty()) return filled > 0 || hashed_segment || !unopened_.empty();

    for (Scheduler& scheduler : schedulers_) {
        if (!scheduler.idle()) scheduler.step();
    }
    collect_finished();
    if (queue_.has_idle_worker()) share_lanes();
    return true;
}

bool Worker::fill_lane(bool may_take_more) {
    const bool may_open = waiting_.size() < most_waiting && !queue_.has_segments() &&
                          running_.size() + waiting_.size() < context_.files_per_job();
    if (may_open) {
        // Big files start early, but one lane goes on finding out what else there is.
        const auto big = std::count_if(running_.begin(), running_.end(), is_big) +
                         std::count_if(waiting_.begin(), waiting_.end(), is_big);
        const auto lanes_for_big = static_cast<std::ptrdiff_t>(may_take_more ? width_ : 0);
        if (big + 1 < lanes_for_big && start_big_file()) return true;
        if (unopened_.empty() && may_take_more) queue_.take_unopened(unopened_);
        if (!unopened_.empty()) {
            Ticket& ticket = *unopened_.front();
            unopened_.pop_front();
            open(ticket, !context_.options().keep_order);
            return true;
        }
        if (big < lanes_for_big && start_big_file()) return true;
    }
    if (waiting_.empty()) return false;
    start(std::move(waiting_.front()));
    waiting_.pop_front();
    return true;
}

bool Worker::start_big_file() {
    Ticket* const ticket = queue_.take_big(width_);
    if (ticket == nullptr) return false;
    expects_small_file_ = false;
    open(*ticket, false);
    return true;
}

Result<OpenFile> Worker::open_regular(FileJob& job) {
    if (job.source == FileJob::Source::listed) {
        const auto status = resolver_.status(job.location);
        if (!status) return status.error();
        job.result.status = *status;
        if (status->type != FileType::file) return not_regular(status->type);
    }
    if (spare_.empty()) spare_.push_back(std::make_unique<FileFeed>(context_));
    FileFeed& next_feed = *spare_.back();
    next_feed.forget_glance();
    auto file = resolver_.open(job.location, 0, [&](int fd) {
        if (expects_small_file_) next_feed.speculative_read(fd);
    });
    expects_small_file_ = file && file->status.size < FileReader::glance_size / 2 &&
                          waiting_.empty() && !job.algorithm->merkle;
    if (!file) return file;
    job.result.status = file->status;
    if (file->status.type != FileType::file) return not_regular(file->status.type);
    return file;
}

void Worker::open(Ticket& ticket, bool may_postpone) {
    FileJob& job = *ticket.job;
    width_ = scheduler_for(*job.algorithm).width();
    auto file = open_regular(job);
    if (!file) {
        job.result.error = file.error();
        return queue_.complete(ticket);
    }
    const std::uint64_t size = file->status.size;
    if (may_postpone && size >= big_file_size && !job.algorithm->merkle) {
        const bool is_rotational = context_.disks().is_cold_and_spinning(*file);
        return queue_.post_big({&ticket, size, is_rotational});
    }
    switch (queue_.hard_links().join(ticket, file->status)) {
        case HardLinks::Role::reader: return begin(Reading(ticket, std::move(*file)));
        case HardLinks::Role::answered: return queue_.complete(ticket);
        case HardLinks::Role::follower: return;
    }
}

void Worker::begin(Reading reading) {
    const Algorithm& algorithm = *reading.ticket().job->algorithm;
    if (algorithm.merkle) {
        if (reading.file().status.size > MerkleFile::segment_size) {
            queue_.post_segments(std::make_shared<MerkleFile>(context_, std::move(reading)));
        } else {
            hash_merkle_alone(reading, reader_, scheduler_for(algorithm));
            queue_.complete(reading.ticket());
        }
        return;
    }
    Feed feed = std::move(spare_.back());
    spare_.pop_back();
    if (feed->begin(std::move(reading), context_.window_size(width_))) {
        start(std::move(feed));
    } else {
        waiting_.push_back(std::move(feed));
    }
}

void Worker::start(Feed feed) {
    FileFeed& started = *running_.emplace_back(std::move(feed));
    scheduler_for(*started.ticket().job->algorithm).start(started);
}

void Worker::collect_finished() {
    for (std::size_t i = running_.size(); i-- > 0;) {
        if (!running_[i]->left_lane()) continue;
        Feed feed = std::exchange(running_[i], std::move(running_.back()));
        running_.pop_back();
        Ticket& ticket = feed->ticket();
        if (feed->conclude()) {
            spare_.push_back(std::move(feed));
            queue_.complete(ticket);
        } else {
            start(std::move(feed));
        }
    }
}

// A lane alone on a core runs faster than one among many, so an idle core takes every second one.
void Worker::share_lanes() {
    const auto movable_end = std::partition(running_.begin(), running_.end(), [](const Feed& feed) {
        return feed->unhashed() >= big_file_size / 2 && !feed->left_lane();
    });
    std::sort(running_.begin(), movable_end,
              [](const Feed& a, const Feed& b) { return a->unhashed() > b->unhashed(); });
    WorkQueue::Feeds given;
    for (std::ptrdiff_t i = 1; i < movable_end - running_.begin(); i += 2) {
        scheduler_for(*running_[i]->ticket().job->algorithm).suspend(*running_[i]);
        given.push_back(std::move(running_[i]));
    }
    if (given.empty()) return;
    std::erase(running_, nullptr);
    queue_.hand_over(std::move(given));
}

void Worker::adopt_lanes() {
    for (Feed& feed : queue_.take_handed_over()) {
        scheduler_for(*feed->ticket().job->algorithm).resume(*feed);
        running_.push_back(std::move(feed));
    }
}

bool Worker::hash_segment() {
    const auto segment = queue_.take_segment();
    if (!segment) return false;
    Ticket& ticket = segment->file->ticket();
    if (segment->file->hash_segment(segment->index, view_, scheduler_for(*ticket.job->algorithm))) {
        queue_.complete(ticket);
    }
    return true;
}

}  // namespace fhash
