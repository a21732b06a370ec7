// Takes batches of items through three stages, and delivers them in the order of submission.
//
//   request    on a worker            says which files the item needs read, if any
//   conclude   on a worker            turns the item and those results into output
//   deliver    submitting thread      takes the output of a whole batch
//
// So the submitting thread spends time on batches, not on files. Only while it waits for a slow
// batch does it conclude and deliver the first items itself, so that output keeps flowing.
#pragma once

#include <chrono>
#include <deque>

#include "entry/source.hpp"
#include "pipeline/executor.hpp"
#include "pipeline/read_request.hpp"

namespace fhash {

using ReadRequests = std::vector<ReadRequest>;

/// The part of Pipeline that does not depend on its types. An executor serves one at a time.
class BatchWindow {
public:
    BatchWindow(const BatchWindow&) = delete;

    /// Delivers all that is left. False if stop() has kept something back.
    bool finish();
    /// Nothing more is delivered; submit() and finish() return at once.
    void stop() { stopped_ = true; }
    bool stopped() const { return stopped_; }
    /// Something has thrown, and submit() and finish() will throw the same again.
    bool failed() const { return failure_ != nullptr; }

    /// Called often on the submitting thread while it works or waits. May call stop().
    std::function<void()> on_tick;

protected:
    class Batch {
    public:
        virtual ~Batch() = default;
        /// Makes the items, and returns their number.
        virtual std::size_t make() = 0;
        /// What they hold beyond the usual.
        virtual std::size_t extra_memory() const = 0;
        virtual void request(std::size_t item, Workspace& workspace, ReadRequests& requests) = 0;
        virtual void on_read(Ticket& read) = 0;
        virtual void conclude(std::size_t item, std::span<Ticket> reads) = 0;
        /// Frees the items, and returns the memory that the output holds.
        virtual std::size_t end(bool is_crowded) = 0;
        /// Sets the output so far aside for deliver().
        virtual void seal() = 0;
        virtual void deliver() = 0;
    };

    explicit BatchWindow(Executor& executor) : executor_(executor) {}
    ~BatchWindow() = default;

    Executor& executor() const { return executor_; }

    void submit(std::unique_ptr<Batch> batch, std::size_t memory);
    /// Drops whatever has not been delivered, once no worker is using it.
    void abandon();

private:
    class Slot;
    using Clock = std::chrono::steady_clock;

    template <class Until>
    void run(Until until);
    bool has_room() const;
    const std::atomic<bool>* deliver_ready();

    Executor& executor_;
    std::deque<std::shared_ptr<Slot>> window_;
    std::atomic<std::size_t> memory_{0};
    std::atomic<std::size_t> unprepared_{0};
    Clock::time_point last_delivery_ = Clock::now();
    bool stopped_ = false;
    std::exception_ptr failure_;
};

/// `Output` has `std::size_t memory() const`.
template <class Item, class Output>
class Pipeline final : public BatchWindow {
public:
    using Items = std::vector<Item>;

    /// The first, which is optional, and the second run on any thread, several at once. `deliver`
    /// runs within submit() and finish(), and must call neither.
    struct Stages {
        std::function<void(Item&, Workspace&, ReadRequests&)> request;
        std::function<void(Item&, std::span<Ticket>, Output&)> conclude;
        std::function<void(Output&)> deliver;
        /// Optional, on any thread: makes an output smaller that has long to wait.
        std::function<void(Output&)> spill;
        /// Optional, on any thread: sees each result at once, though its item may have long to
        /// wait.
        std::function<void(Ticket&)> on_read;
    };

    Pipeline(Executor& executor, Stages stages)
        : BatchWindow(executor), stages_(std::move(stages)) {}
    ~Pipeline() { abandon(); }

    /// `make` runs on a worker, and gives about `count` items.
    void submit(std::function<Items()> make, std::size_t count) {
        constexpr std::size_t path_memory = 200;  // a guess at what an item holds on the heap
        BatchWindow::submit(std::make_unique<TypedBatch>(stages_, std::move(make)),
                            count * (sizeof(Item) + sizeof(Ticket) + path_memory));
    }

    void submit(Items items) {
        const std::size_t count = items.size();
        if (count > 0)
            submit([items = std::move(items)]() mutable { return std::move(items); }, count);
    }

    /// Makes an item of each entry, on a worker.
    void submit_as_items(Entries entries) {
        const std::size_t count = entries.size();
        submit(
            [entries = std::move(entries)]() mutable {
                Items items;
                items.reserve(entries.size());
                for (Entry& entry : entries) items.push_back({std::move(entry)});
                return items;
            },
            count);
    }

    /// Gathers items into batches, for a caller that has them one by one.
    void add(Item item) {
        gathered_.push_back(std::move(item));
        if (gathered_.size() >= executor().batch_size()) submit(std::exchange(gathered_, {}));
    }

    bool finish() {
        submit(std::exchange(gathered_, {}));
        return BatchWindow::finish();
    }

private:
    class TypedBatch final : public Batch {
    public:
        TypedBatch(const Stages& stages, std::function<Items()> make)
            : stages_(stages), make_(std::move(make)) {}

        std::size_t make() override {
            items_ = std::exchange(make_, nullptr)();
            return items_.size();
        }
        std::size_t extra_memory() const override {
            std::size_t total = 0;
            if constexpr (requires(const Item& item) { item.extra_memory(); }) {
                for (const Item& item : items_) total += item.extra_memory();
            }
            return total;
        }
        void request(std::size_t item, Workspace& workspace, ReadRequests& requests) override {
            if (stages_.request) stages_.request(items_[item], workspace, requests);
        }
        void on_read(Ticket& read) override {
            if (stages_.on_read) stages_.on_read(read);
        }
        void conclude(std::size_t item, std::span<Ticket> reads) override {
            stages_.conclude(items_[item], reads, output_);
        }
        std::size_t end(bool is_crowded) override {
            items_ = Items();
            if (is_crowded && stages_.spill) stages_.spill(output_);
            return output_.memory();
        }
        void seal() override { sealed_ = std::exchange(output_, {}); }
        void deliver() override { stages_.deliver(sealed_); }

    private:
        const Stages& stages_;
        std::function<Items()> make_;
        Items items_;
        Output output_;
        Output sealed_;
    };

    Stages stages_;
    Items gathered_;
};

/// The output of a pipeline whose items are delivered as they are.
template <class Item>
struct Delivered : std::vector<Item> {
    std::size_t memory() const { return this->capacity() * 2 * sizeof(Item); }
};

}  // namespace fhash
