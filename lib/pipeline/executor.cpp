#include "pipeline/executor.hpp"

#include "pipeline/thread_group.hpp"
#include "pipeline/worker.hpp"

namespace fhash {

struct Executor::Threads {
    explicit Threads(ReadContext& context)
        // The submitting thread counts as one, so a single small file starts no other.
        : queue(context,
                [&](std::size_t busy) { others.grow_to(std::min(busy, context.jobs()) - 1); }),
          own_worker(context, queue, 0),
          others([&](std::size_t index) { work_until_closed(context, index); }) {}
    ~Threads() { queue.close(); }

    void work_until_closed(ReadContext& context, std::size_t index) {
        try {
            Worker worker(context, queue, index);
            while (!queue.closed()) {
                if (!worker.work()) queue.wait();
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

WorkQueue& Executor::queue() {
    if (!threads_) threads_ = std::make_unique<Threads>(context_);
    return threads_->queue;
}

void Executor::reset() { threads_.reset(); }

void Executor::post(std::shared_ptr<Task> task) { queue().post_task(std::move(task)); }

void Executor::wait(Task& task) {
    if (task.claim()) {
        queue();
        task.run(threads_->own_worker.workspace());
        task.done = true;
    }
    while (!task.done) help(task.done);
}

void Executor::help(const std::atomic<bool>& awaited) {
    WorkQueue& work = queue();
    work.rethrow_failure();
    try {
        if (!threads_->own_worker.work()) work.wait(&awaited);
    } catch (...) {
        work.close(std::current_exception());
        throw;
    }
}

}  // namespace fhash
