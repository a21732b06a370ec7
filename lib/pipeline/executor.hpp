// The one set of threads. It runs tasks, such as listing a folder or parsing a block of a manifest,
// and reads the files of a Pipeline.
//
// One thread submits all work and takes all results, so callers need no locks. It works too
// whenever it would wait, so N cores run N threads. The others start when there is work for them.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>

#include "pipeline/task.hpp"

namespace fhash {

class WorkQueue;

class Executor {
public:
    explicit Executor(ReadContext& context);
    Executor(const Executor&) = delete;
    ~Executor();

    ReadContext& context() const { return context_; }
    /// How many tasks a producer should keep ahead of its consumer.
    std::size_t look_ahead() const;
    /// How many files it should put in one.
    std::size_t batch_size() const;

    void post(std::shared_ptr<Task> task);
    /// Returns when the task is done, running it here if no worker has begun it.
    void wait(Task& task);

    /// Does a short spell of work, or else sleeps until `awaited` is raised, but not for long.
    /// Throws what a worker has thrown.
    void help(const std::atomic<bool>& awaited);
    WorkQueue& queue();
    /// Ends the threads, frees their memory, and drops all work that is left. A dropped task can
    /// still be waited for.
    void reset();

private:
    struct Threads;

    ReadContext& context_;
    std::unique_ptr<Threads> threads_;
};

/// A value that a worker computes ahead of need. What the function throws is thrown by get().
template <class Value>
class Future {
public:
    /// `compute` may outlive this object, so it must own what it uses.
    Future(Executor& executor, std::function<Value(Workspace&)> compute)
        : executor_(&executor), state_(std::make_shared<State>(std::move(compute))) {
        executor.post(state_);
    }
    Future(Future&&) noexcept = default;
    Future& operator=(Future&&) noexcept = default;
    ~Future() {
        if (state_) state_->claim();
    }

    bool ready() const { return state_->done; }

    /// The value stays here, and may be moved out.
    Value& get() {
        executor_->wait(*state_);
        if (state_->failure) std::rethrow_exception(state_->failure);
        return *state_->value;  // NOLINT(bugprone-unchecked-optional-access): there was no failure
    }

private:
    struct State final : Task {
        explicit State(std::function<Value(Workspace&)> function) : compute(std::move(function)) {}

        void run(Workspace& workspace) override {
            try {
                value.emplace(std::exchange(compute, nullptr)(workspace));
            } catch (...) {
                failure = std::current_exception();
            }
        }

        std::function<Value(Workspace&)> compute;
        std::optional<Value> value;
        std::exception_ptr failure;
    };

    Executor* executor_;
    std::shared_ptr<State> state_;
};

}  // namespace fhash
