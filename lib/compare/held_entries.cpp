#include "compare/held_entries.hpp"

#include <algorithm>
#include <numeric>

#include "base/mix.hpp"
#include "base/path.hpp"
#include "base/raw_bytes.hpp"
#include "base/unicode.hpp"
#include "entry/content.hpp"
#include "entry/record_check.hpp"
#include "fs/unchanged.hpp"

namespace fhash {

std::string HeldEntries::describe(const Entry& entry, TraceState& state) {
    state.type = entry.type;
    state.has_mtime = entry.size && entry.mtime && !is_placeholder(*entry.mtime);
    state.has_odd_path =
        has_other_spellings(entry.path) || (entry.check_error & check_part::path) != 0;
    state.corrupt = entry.corrupt;
    state.is_unread = entry.is_unread();
    const Timestamp mtime = entry.mtime.value_or(Timestamp());
    const TraceKeys keys{.handle = entries_.add(entry),
                         .path = text_key(entry.path),
                         .content = content_key_of(entry, algorithm_),
                         .size = entry.size.value_or(Trace::unknown_size),
                         .seconds = mtime.seconds,
                         .nanoseconds = mtime.nanoseconds,
                         .name = static_cast<std::uint32_t>(text_key(base_name(entry.path)))};
    return std::string(raw_bytes(keys));
}

Trace HeldEntries::operator[](std::uint32_t index) const {
    return {from_raw_bytes<TraceKeys>(keys_.get(index * sizeof(TraceKeys), sizeof(TraceKeys))),
            states_[index]};
}

std::uint32_t HeldEntries::add(const Entry& entry) {
    if (size() == Trace::nobody) throw Failure("too many differences");
    std::string key = entry.order_key();
    if (key < last_key_) run_starts_.push_back(size());
    last_key_ = std::move(key);
    keys_.add(describe(entry, states_.emplace_back()));
    return size() - 1;
}

void HeldEntries::replace(std::uint32_t index, const Entry& entry) {
    keys_.overwrite(index * sizeof(TraceKeys), describe(entry, states_[index]));
}

std::vector<std::uint32_t> HeldEntries::in_order() const {
    std::vector<std::uint32_t> order(size());
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t run = 0; run < run_starts_.size(); ++run) {
        const std::uint32_t end = run + 1 < run_starts_.size() ? run_starts_[run + 1] : size();
        std::inplace_merge(order.begin(), order.begin() + run_starts_[run], order.begin() + end,
                           [&](std::uint32_t a, std::uint32_t b) {
                               return compare_order(entry(a), entry(b)) < 0;
                           });
    }
    return order;
}

}  // namespace fhash
