#include "pipeline/executor.hpp"

#include "entry/source.hpp"
#include "fs/host.hpp"
#include "pipeline/thread_group.hpp"
#include "pipeline/worker.hpp"

namespace fhash {

namespace {

/// Counts the submitting thread's CPU time as shared, for as long as it lives.
class SharedWork {
public:
    explicit SharedWork(ReadContext& context) : context_(context) {
        if (context_.options().measures_serial_time) context_.shared_time -= thread_cpu_time();
    }
    SharedWork(const SharedWork&) = delete;
    ~SharedWork() {
        if (context_.options().measures_serial_time) context_.shared_time += thread_cpu_time();
    }

private:
    ReadContext& context_;
};

}  // namespace

struct Executor::Threads {
    explicit Threads(ReadContext& context)
        // The submitting thread counts as one, so a single small file starts no other.
        : queue(context,
                [&](std::size_t busy) { others.grow_to(std::min(busy, context.threads()) - 1); }),
          own_worker(context, queue, 0),
          others([&](std::size_t index) { work_until_closed(context, index); }) {}
    ~Threads() { queue.close(); }

    void work_until_closed(ReadContext& context, std::size_t index) {
        try {
            Worker worker(context, queue, index);
            while (!queue.closed()) {
                if (!worker.work()) worker.wait();
            }
        } catch (...) {
            queue.close(std::current_exception());
        }
    }

    WorkQueue queue;
    Worker own_worker;
    ThreadGroup others;
};

Executor::Executor(ReadContext& context) : context_(context) {}

Executor::~Executor() = default;

std::size_t Executor::look_ahead() const {
    const std::size_t threads = context_.threads();
    return threads == 1 ? 1 : threads + std::min<std::size_t>(threads, 8) + 4;
}

// One thread takes the statuses of a batch, one round trip after another.
std::size_t Executor::batch_size() const {
    return context_.has_high_latency() ? 8 : fhash::batch_size;
}

WorkQueue& Executor::queue() {
    if (!threads_) threads_ = std::make_unique<Threads>(context_);
    return threads_->queue;
}

void Executor::reset() {
    threads_.reset();
    trim_heaps();
}

void Executor::post(std::shared_ptr<Task> task) { queue().post_task(std::move(task)); }

void Executor::wait(Task& task) {
    if (task.claim()) {
        queue();
        const SharedWork shared(context_);
        task.run(threads_->own_worker.workspace());
        task.done = true;
    }
    while (!task.done) help(task.done);
}

void Executor::help(const std::atomic<bool>& awaited) {
    WorkQueue& work = queue();
    work.rethrow_failure();
    try {
        const SharedWork shared(context_);
        // Several spells, while the others have work enough and there is nothing to deliver.
        constexpr int most_spells = 16;
        bool worked = threads_->own_worker.work();
        for (int spell = 1;
             worked && spell < most_spells && !awaited && !context_.options().keep_order &&
             work.unopened() > fhash::batch_size * context_.jobs();
             ++spell)
            worked = threads_->own_worker.work();
        if (!worked) work.wait(&awaited);
    } catch (...) {
        work.close(std::current_exception());
        throw;
    }
}

}  // namespace fhash
