// Finding the held entries of two sides that have something in common.
#pragma once

#include <algorithm>

#include "base/mix.hpp"
#include "compare/held_entries.hpp"

namespace fhash::traces {

// Keys say what makes two entries the same thing. 0 pairs with nothing.
using Key = std::uint64_t (*)(const Trace&);

inline std::uint64_t path_key(const Trace& trace) { return trace.path; }
inline std::uint64_t content_key(const Trace& trace) { return trace.content; }
inline std::uint64_t name_key(const Trace& trace) { return mix(trace.name); }

inline std::uint64_t size_key(const Trace& trace) { return trace.size == 0 ? 0 : mix(trace.size); }

inline std::uint64_t mtime_key(const Trace& trace) {
    return trace.has_mtime ? mix(trace.seconds, trace.nanoseconds) : 0;
}
inline std::uint64_t stamp_key(const Trace& trace) {
    return trace.has_mtime ? mix(trace.size, trace.seconds, trace.nanoseconds) : 0;
}

template <std::int64_t (*Round)(Timestamp)>
std::uint64_t rounded_stamp_key(const Trace& trace) {
    return trace.has_mtime ? mix(trace.size, Round(trace.mtime())) : 0;
}

inline std::uint64_t nonempty_content_key(const Trace& trace) {
    return trace.size == 0 ? 0 : trace.content;
}

/// The very same file, where twins with one content must be told apart.
inline std::uint64_t identity_key(const Trace& trace) {
    return trace.has_mtime && trace.content != 0 ? mix(stamp_key(trace), trace.content) : 0;
}

template <Key Inner>
std::uint64_t with_name(const Trace& trace) {
    return Inner(trace) == 0 ? 0 : mix(Inner(trace), trace.name);
}

using Keyed = std::vector<std::pair<std::uint64_t, std::uint32_t>>;
using Filter = bool (*)(const TraceState&);

inline bool is_free(const TraceState& trace) { return trace.is_free(); }
inline bool is_traceable(const TraceState& trace) { return trace.traceable; }

inline Keyed sorted_by(const HeldEntries& entries, Key key, Filter filter) {
    Keyed keyed;
    keyed.reserve(entries.size());  // growing would need it twice; what is not used is not touched
    for (std::uint32_t i = 0; i < entries.size(); ++i) {
        if (const std::uint64_t value = filter(entries.state(i)) ? key(entries[i]) : 0)
            keyed.emplace_back(value, i);
    }
    std::sort(keyed.begin(), keyed.end());
    return keyed;
}

/// The first entry with that key that `fits`. Among thousands of equal ones, it tries only some.
template <class Fits>
std::optional<std::uint32_t> find_if(const Keyed& keyed, std::uint64_t key, Fits fits,
                                     std::size_t most_tried = 256) {
    auto item = std::lower_bound(keyed.begin(), keyed.end(), Keyed::value_type(key, 0));
    for (; item != keyed.end() && item->first == key && most_tried > 0; ++item, --most_tried) {
        if (fits(item->second)) return item->second;
    }
    return std::nullopt;
}

inline std::optional<std::uint32_t> find(const Keyed& keyed, std::uint64_t key) {
    return find_if(keyed, key, [](std::uint32_t) { return true; });
}

/// Calls `take` for entries with equal keys, in their order, and for none twice.
template <class Take>
void for_each_equal(const Keyed& olds, const Keyed& news, Take take) {
    for (auto a = olds.begin(), b = news.begin(); a != olds.end() && b != news.end();) {
        if (a->first == b->first) {
            take((a++)->second, (b++)->second);
        } else {
            ++(a->first < b->first ? a : b);
        }
    }
}

template <class Take>
void for_each_match(const HeldEntries& before, Filter old_filter, const HeldEntries& after,
                    Filter new_filter, Key key, Take take) {
    const Keyed olds = sorted_by(before, key, old_filter);
    if (!olds.empty()) for_each_equal(olds, sorted_by(after, key, new_filter), take);
}

}  // namespace fhash::traces
