#pragma once

#include <memory>
#include <queue>

#include "fs/spool.hpp"

namespace fhash {

/// An external merge sort of strings or trivially copyable items, not stable: beyond `memory`,
/// sorted runs go to spools.
template <class Item, class Less = std::less<Item>>
class Sorter {
public:
    Sorter(Scratch& scratch, std::uint64_t memory, Less less = {})
        : scratch_(&scratch),
          capacity_(std::max<std::uint64_t>(memory, scratch.block_size()) / sizeof(Item)),
          less_(std::move(less)) {}
    /// With a Scratch of its own, which gets a third of `memory`.
    explicit Sorter(std::uint64_t memory, Less less = {})
        : Sorter(std::make_unique<Scratch>(memory / 3), memory / 3 * 2, std::move(less)) {}

    void add(Item item) {
        if (items_.size() + heap_bytes_ / sizeof(Item) >= capacity_) spill();
        if constexpr (std::is_same_v<Item, std::string>) heap_bytes_ += item.capacity();
        if (items_.size() == items_.capacity())
            items_.reserve(std::min(capacity_, 4 * items_.size() + 64));
        items_.push_back(std::move(item));
    }

    /// Calls `visit` with each item in order.
    template <class Visit>
    void for_each(Visit visit) {
        if (runs_.empty()) {
            sort();
            for (const Item& item : items_) visit(item);
            return;
        }
        if (!items_.empty()) spill();
        items_.shrink_to_fit();
        merge(runs_, visit);
    }

    /// Like for_each(), and leaves the sorter empty.
    template <class Visit>
    void drain(Visit visit) {
        for_each(visit);
        items_ = std::vector<Item>();
        heap_bytes_ = 0;
        drop_runs(0);
    }

private:
    struct Run {
        Spool<Item> items;
        int merges = 0;
    };

    Sorter(std::unique_ptr<Scratch> scratch, std::uint64_t memory, Less less)
        : Sorter(*scratch, memory, std::move(less)) {
        own_scratch_ = std::move(scratch);
    }

    void sort() {
        if (!std::is_sorted(items_.begin(), items_.end(), less_))
            std::sort(items_.begin(), items_.end(), less_);
    }

    void spill() {
        sort();
        runs_.push_back({Spool<Item>(*scratch_)});
        runs_.back().items.append(items_);
        items_.clear();
        heap_bytes_ = 0;
        // Each run holds a block in memory, so there must never be many.
        while (runs_.size() >= fan_out &&
               runs_[runs_.size() - fan_out].merges == runs_.back().merges) {
            Run merged{Spool<Item>(*scratch_), runs_.back().merges + 1};
            merge(std::span(runs_).last(fan_out),
                  [&](const Item& item) { merged.items.add(item); });
            drop_runs(runs_.size() - fan_out);
            runs_.push_back(std::move(merged));
        }
    }

    void drop_runs(std::size_t kept) {
        for (; runs_.size() > kept; runs_.pop_back()) runs_.back().items.clear();
    }

    template <class Visit>
    void merge(std::span<const Run> runs, Visit&& visit) {
        struct Cursor {
            typename Spool<Item>::Reader reader;
            const Item* head = nullptr;
        };
        const auto later = [this](const Cursor* a, const Cursor* b) {
            return less_(*b->head, *a->head);
        };
        std::priority_queue<Cursor*, std::vector<Cursor*>, decltype(later)> heads(later);
        const auto enqueue = [&](Cursor& cursor) {
            cursor.head = cursor.reader.next();
            if (cursor.head != nullptr) heads.push(&cursor);
        };
        std::vector<Cursor> cursors;
        cursors.reserve(runs.size());
        for (const Run& run : runs)
            enqueue(cursors.emplace_back(Cursor{typename Spool<Item>::Reader(run.items)}));
        while (!heads.empty()) {
            Cursor& least = *heads.top();
            heads.pop();
            visit(*least.head);
            enqueue(least);
        }
    }

    std::unique_ptr<Scratch> own_scratch_;
    Scratch* scratch_;
    std::size_t capacity_;
    Less less_;
    std::vector<Item> items_;
    std::size_t heap_bytes_ = 0;  // what `items_` point to
    std::vector<Run> runs_;
};

}  // namespace fhash
