#pragma once

#include <queue>

#include "dedup/spool.hpp"

namespace fhash::dedup {

/// An external merge sort: beyond `memory`, sorted runs go to spools.
template <class Item, class Less = std::less<Item>>
class Sorter {
public:
    Sorter(Scratch& scratch, std::uint64_t memory)
        : scratch_(scratch),
          capacity_(std::max<std::uint64_t>(memory, scratch.block_size()) / sizeof(Item)) {}

    void add(const Item& item) {
        if (items_.size() == capacity_) spill();
        if (items_.size() == items_.capacity())
            items_.reserve(std::min(capacity_, 4 * items_.size() + 64));
        items_.push_back(item);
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
        drop_runs(0);
    }

private:
    struct Run {
        Spool<Item> items;
        int merges = 0;
    };

    void sort() {
        if (!std::is_sorted(items_.begin(), items_.end(), Less()))
            std::sort(items_.begin(), items_.end(), Less());
    }

    void spill() {
        sort();
        runs_.push_back({Spool<Item>(scratch_)});
        for (const Item& item : items_) runs_.back().items.add(item);
        items_.clear();
        // Each run holds a block in memory, so there must never be many.
        while (runs_.size() >= fan_out &&
               runs_[runs_.size() - fan_out].merges == runs_.back().merges) {
            Run merged{Spool<Item>(scratch_), runs_.back().merges + 1};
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
    static void merge(std::span<const Run> runs, Visit&& visit) {
        struct Cursor {
            const Spool<Item>* spool;
            std::size_t next_block = 0;
            std::vector<Item> buffer;
            std::span<const Item> rest;
        };
        const auto later = [](const Cursor* a, const Cursor* b) {
            return Less()(b->rest.front(), a->rest.front());
        };
        std::priority_queue<Cursor*, std::vector<Cursor*>, decltype(later)> heads(later);
        const auto enqueue = [&](Cursor& cursor) {
            if (cursor.rest.empty())
                cursor.rest = cursor.spool->block(cursor.next_block++, cursor.buffer);
            if (!cursor.rest.empty()) heads.push(&cursor);
        };
        std::vector<Cursor> cursors;
        cursors.reserve(runs.size());
        for (const Run& run : runs) enqueue(cursors.emplace_back(Cursor{&run.items}));
        while (!heads.empty()) {
            Cursor& least = *heads.top();
            heads.pop();
            visit(least.rest.front());
            least.rest = least.rest.subspan(1);
            enqueue(least);
        }
    }

    Scratch& scratch_;
    std::size_t capacity_;
    std::vector<Item> items_;
    std::vector<Run> runs_;
};

}  // namespace fhash::dedup
