#include "compare/join.hpp"

#include <algorithm>

namespace fhash {

bool Join::Cursor::fill() {
    if (rest.begin == rest.end && !ended) {
        auto batch = std::make_shared<Entries>(source.next_batch());
        const std::size_t size = batch->size();
        ended = size == 0;
        rest = {std::move(batch), 0, size};
    }
    return !ended;
}

JoinSegment::Slice Join::Cursor::take_through(const Entry& limit) {
    const Entry* const entries = rest.entries->data();
    const std::size_t end =
        std::partition_point(entries + rest.begin, entries + rest.end,
                             [&](const Entry& entry) { return compare_order(entry, limit) <= 0; }) -
        entries;
    return {rest.entries, std::exchange(rest.begin, end), end};
}

std::optional<JoinSegment> Join::next() {
    const bool has_before = before_.fill();
    const bool has_after = after_.fill();
    if (!has_before && !has_after) return std::nullopt;
    const int order = has_before && has_after ? compare_order(before_.last(), after_.last()) : 0;
    JoinSegment::Slice before =
        order > 0 ? before_.take_through(after_.last()) : JoinSegment::Slice();
    JoinSegment::Slice after = order < 0 ? after_.take_through(before_.last()) : after_.take_all();
    if (order <= 0) before = before_.take_all();
    return JoinSegment(std::move(before), std::move(after));
}

}  // namespace fhash
