// The one join: it pairs the entries of two sources by path. MoveTracer pairs what is left over.
#pragma once

#include <concepts>

#include "compare/verdict.hpp"
#include "entry/source.hpp"

namespace fhash {

/// The entries that two sources have in one range of paths.
class JoinSegment {
public:
    struct Slice {
        std::shared_ptr<Entries> entries;
        std::size_t begin = 0;
        std::size_t end = 0;
    };

    JoinSegment(Slice before, Slice after) : before_(std::move(before)), after_(std::move(after)) {}

    /// At least this many pairs will come of it.
    std::size_t size() const {
        return std::max(before_.end - before_.begin, after_.end - after_.begin);
    }
    /// In order. Call once, from any thread.
    template <std::derived_from<Pair> Item = Pair>
    std::vector<Item> take() const {
        std::vector<Item> pairs;
        pairs.reserve(size());
        for (std::size_t a = before_.begin, b = after_.begin; a < before_.end || b < after_.end;) {
            const int order = a == before_.end ? 1
                              : b == after_.end
                                  ? -1
                                  : compare_order((*before_.entries)[a], (*after_.entries)[b]);
            Pair& pair = pairs.emplace_back();
            if (order <= 0) pair.before = std::move((*before_.entries)[a++]);
            if (order >= 0) pair.after = std::move((*after_.entries)[b++]);
        }
        return pairs;
    }

private:
    Slice before_;
    Slice after_;
};

/// Cuts two sources into segments by binary search, so that the work for each entry is left to
/// whoever takes a segment's pairs.
class Join {
public:
    Join(EntrySource& before, EntrySource& after) : before_{before}, after_{after} {}

    std::optional<JoinSegment> next();

private:
    struct Cursor {
        EntrySource& source;
        JoinSegment::Slice rest;
        bool ended = false;

        /// False at the end.
        bool fill();
        const Entry& last() const { return rest.entries->back(); }
        JoinSegment::Slice take_all() { return std::exchange(rest, {}); }
        JoinSegment::Slice take_through(const Entry& limit);
    };

    Cursor before_;
    Cursor after_;
};

}  // namespace fhash
