#include "pipeline/pipeline.hpp"

#include <mutex>

#include "pipeline/work_queue.hpp"

namespace fhash {
namespace {

// What batches may occupy while they wait behind a huge file.
constexpr std::size_t window_memory = 32 * mib;
constexpr std::size_t unopened_per_job = 256;
constexpr std::size_t most_unopened = 4096;
// How long finished items may be kept back by the rest of their batch.
constexpr std::chrono::milliseconds longest_silence{15};

}  // namespace

/// One batch in the window.
class BatchWindow::Slot final : public Task, public Ticket::Owner {
public:
    Slot(BatchWindow& window, std::unique_ptr<Batch> batch, std::size_t memory)
        : window_(window),
          queue_(window.executor_.queue()),
          batch_(std::move(batch)),
          memory_(memory) {
        window_.memory_ += memory_;
        ++window_.unprepared_;
    }

    void run(Workspace& workspace) override {
        ReadRequests requests;
        ticket_ends_.resize(batch_->make());
        const std::size_t extra = batch_->extra_memory();
        memory_ += extra;
        window_.memory_ += extra;
        requests.reserve(ticket_ends_.size());
        for (std::size_t item = 0; item < ticket_ends_.size(); ++item) {
            batch_->request(item, workspace, requests);
            ticket_ends_[item] = requests.size();
        }
        tickets_ = std::vector<Ticket>(requests.size());
        std::vector<Ticket*> files;
        files.reserve(requests.size());
        for (std::size_t i = 0; i < requests.size(); ++i) {
            tickets_[i].request = std::move(requests[i]);
            tickets_[i].owner = this;
            if (!tickets_[i].request.is_stream()) files.push_back(&tickets_[i]);
        }
        streams_left = tickets_.size() - files.size();
        pending_ += tickets_.size();
        if (!files.empty()) queue_.post_unopened(files);
        --window_.unprepared_;
        count_down();
    }

    void on_result(Ticket& ticket) override {
        batch_->on_read(ticket);
        queue_.raise(ticket.done);
        count_down();
    }

    /// Delivers the items at the front that have their results. Returns the ticket that the next
    /// one waits for, but only while streams are left: until then the batch keeps its tickets.
    Ticket* deliver_some() {
        std::unique_lock lock(mutex_);
        conclude_ready();
        Ticket* const next = streams_left > 0 ? &tickets_[answered_] : nullptr;
        batch_->seal();
        lock.unlock();
        batch_->deliver();
        return next;
    }

    std::size_t memory() const { return memory_; }

    /// Once the task is done, this is the submitting thread's.
    std::size_t streams_left = 0;
    std::atomic<bool> concluded{false};

private:
    void conclude_ready() {
        while (answered_ < tickets_.size() && tickets_[answered_].done) ++answered_;
        for (; next_item_ < ticket_ends_.size() && ticket_ends_[next_item_] <= answered_;
             ++next_item_) {
            const std::size_t first = next_item_ == 0 ? 0 : ticket_ends_[next_item_ - 1];
            batch_->conclude(next_item_,
                             std::span(tickets_).subspan(first, ticket_ends_[next_item_] - first));
        }
    }

    void count_down() {
        if (--pending_ > 0) return;
        {
            const std::scoped_lock lock(mutex_);
            conclude_ready();
            tickets_ = std::vector<Ticket>();
            ticket_ends_ = std::vector<std::size_t>();
            const std::size_t left =
                sizeof(Slot) + batch_->end(window_.memory_ > window_memory / 2);
            window_.memory_ += left - std::exchange(memory_, left);
        }
        queue_.raise(concluded);
    }

    BatchWindow& window_;
    WorkQueue& queue_;
    std::unique_ptr<Batch> batch_;
    std::size_t memory_;
    std::atomic<std::size_t> pending_{1};  // the tickets, and run() itself

    std::mutex mutex_;
    std::vector<Ticket> tickets_;
    std::vector<std::size_t> ticket_ends_;  // for each item
    std::size_t answered_ = 0;              // all tickets before this one are done
    std::size_t next_item_ = 0;             // to conclude
};

void BatchWindow::abandon() {
    executor_.reset();
    window_.clear();
}

bool BatchWindow::has_room() const {
    const ReadContext& context = executor_.context();
    // Batches that are prepared at once may post their files in any order.
    const std::size_t most_unprepared = context.options().keep_order ? 1 : executor_.look_ahead();
    return memory_ < window_memory && unprepared_ < most_unprepared &&
           executor_.queue().unopened() <
               std::min(unopened_per_job * context.jobs(), most_unopened);
}

/// Returns the flag to wait for, or null if there is no need to wait.
const std::atomic<bool>* BatchWindow::deliver_ready() {
    for (; !stopped_ && !window_.empty() && window_.front()->concluded; window_.pop_front()) {
        window_.front()->deliver_some();
        memory_ -= window_.front()->memory();
        last_delivery_ = Clock::now();
    }
    if (stopped_ || window_.empty()) return nullptr;
    Slot& slot = *window_.front();
    if (!slot.done) return &slot.done;
    if (slot.streams_left == 0 && Clock::now() - last_delivery_ < longest_silence)
        return &slot.concluded;

    Ticket* const next = slot.deliver_some();
    last_delivery_ = Clock::now();
    if (next == nullptr || stopped_) return &slot.concluded;
    if (!next->request.is_stream()) return &next->done;
    // Streams are read in their turn: one writer may be feeding several in order.
    FileFeed::read_stream(executor_.context(), *next);
    --slot.streams_left;
    slot.on_result(*next);
    return nullptr;
}

template <class Until>
void BatchWindow::run(Until until) {
    if (failure_) std::rethrow_exception(failure_);
    try {
        while (true) {
            const std::atomic<bool>* const awaited = deliver_ready();
            if (stopped_ || window_.empty() || until()) return;
            if (awaited != nullptr) executor_.help(*awaited);
            if (on_tick) on_tick();
        }
    } catch (...) {
        failure_ = std::current_exception();
        abandon();
        throw;
    }
}

void BatchWindow::submit(std::unique_ptr<Batch> batch, std::size_t memory) {
    if (!stopped_ && !failure_)
        executor_.post(
            window_.emplace_back(std::make_shared<Slot>(*this, std::move(batch), memory)));
    run([&] { return has_room(); });
}

bool BatchWindow::finish() {
    run([] { return false; });
    return window_.empty() && !stopped_;
}

}  // namespace fhash
