// Content-defined cuts, for an average size A:
//
//   - An offset is a mark if the gear hash of the 64 bytes before it is below a threshold.
//   - A mark is a cut if no other mark lies in the A/4 bytes before it.
//   - A multiple of 8A is a cut if no mark became one in the 8A bytes before it. That happens in
//     zeros and other repetitive data, and keeps every chunk below 16A.
#include "dedup/chunker.hpp"

#include <algorithm>
#include <array>

#include "base/limits.hpp"
#include "base/units.hpp"

namespace fhash::dedup {
namespace {

constexpr std::string_view content_prefix = "cdc:";
constexpr std::uint64_t min_chunk_size = 512;
constexpr std::uint64_t gear_span = 64;  // a byte is shifted out of the hash after this many more
constexpr std::uint64_t averages_per_grid = 8;

constexpr auto gear = [] {
    std::array<std::uint64_t, 256> table{};
    std::uint64_t state = 0;
    for (std::uint64_t& entry : table) {  // SplitMix64
        entry = state += 0x9e3779b97f4a7c15;
        entry = (entry ^ (entry >> 30)) * 0xbf58476d1ce4e5b9;
        entry = (entry ^ (entry >> 27)) * 0x94d049bb133111eb;
        entry ^= entry >> 31;
    }
    table[0] = 1;  // zeros hash to all ones, so a hole is known to have no marks
    return table;
}();

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
    return (value + step - 1) / step * step;
}

constexpr std::uint64_t saturating_sub(std::uint64_t offset, std::uint64_t distance) {
    return offset - std::min(offset, distance);
}

// One gear hash is a chain of dependent additions; interleaving several hides the latency.
constexpr std::size_t max_streams = 4;
// Not a multiple of the page size, or the streams would compete for one cache set.
constexpr std::size_t stream_length = 8 * kib - 320;
constexpr std::size_t block_length = max_streams * stream_length;

using Marks = std::array<std::uint16_t, block_length>;

/// The marks among the first `length` offsets of each stream, counted from `start` and in no order.
/// A leaf function that is never inlined, so that the hashes stay in registers.
template <std::size_t streams>
[[gnu::noinline]] std::span<std::uint16_t> find_marks(const std::uint8_t* start, std::size_t length,
                                                      std::uint64_t threshold, Marks& marks) {
    std::array<std::uint64_t, streams> hashes{};
    const auto roll = [&](std::size_t stream, const std::uint8_t* byte) {
        return hashes[stream] = 2 * hashes[stream] + gear[byte[stream * stream_length]];
    };
    for (const std::uint8_t* byte = start - gear_span; byte < start - 1; ++byte) {
#pragma GCC unroll 4
        for (std::size_t stream = 0; stream < streams; ++stream) roll(stream, byte);
    }
    std::size_t count = 0;
#pragma GCC unroll 2
    for (std::size_t i = 0; i < length; ++i) {
#pragma GCC unroll 4
        for (std::size_t stream = 0; stream < streams; ++stream) {
            if (roll(stream, start + i - 1) < threshold) [[unlikely]]
                marks[count++] = static_cast<std::uint16_t>(stream * stream_length + i);
        }
    }
    return std::span(marks).first(count);
}

class ContentCutter {
public:
    ContentCutter(std::uint64_t average, Range segment)
        : min_gap_(average / 4),
          grid_(averages_per_grid * average),
          // With x marks in A bytes, x * exp(-x/4) of them are cuts. That is 1 for x = 1.43.
          threshold_(UINT64_MAX / average / 100 * 143),
          segment_(segment),
          next_grid_(round_up(segment.begin, grid_)) {}

    Range context(std::uint64_t file_size) const {
        return {saturating_sub(segment_.begin, grid_ + min_gap_ + gear_span),
                std::min(round_up(segment_.end, grid_) + grid_, file_size)};
    }

    std::vector<std::uint64_t> cut(const Window& window, std::uint64_t file_size) {
        const Range range = context(file_size);
        Marks mark_buffer;
        std::uint64_t offset = range.begin + gear_span;
        while (window.data != nullptr && offset < range.end && !done()) {
            const std::uint8_t* const start = window.at(offset);
            const std::size_t length = std::min<std::uint64_t>(range.end - offset, block_length);
            const auto marks =
                length == block_length
                    ? find_marks<max_streams>(start, stream_length, threshold_, mark_buffer)
                    : find_marks<1>(start, length, threshold_, mark_buffer);
            std::sort(marks.begin(), marks.end());
            for (const std::uint16_t mark : marks) take_mark(offset + mark);
            offset += length;
        }
        add_grid_cuts_before(range.end);
        add_cut(range.end);
        return std::move(cuts_);
    }

private:
    bool done() const { return !cuts_.empty() && cuts_.back() >= segment_.end; }

    void add_cut(std::uint64_t offset) {
        if (offset >= segment_.begin && !done()) cuts_.push_back(offset);
    }

    void add_grid_cuts_before(std::uint64_t offset) {
        for (; next_grid_ < offset; next_grid_ += grid_) {
            if (next_grid_ == 0 || next_grid_ >= last_content_cut_ + grid_) add_cut(next_grid_);
        }
    }

    void take_mark(std::uint64_t mark) {
        if (mark - std::exchange(last_mark_, mark) < min_gap_) return;
        add_grid_cuts_before(mark);
        add_cut(mark);
        last_content_cut_ = mark;
    }

    std::uint64_t min_gap_;
    std::uint64_t grid_;
    std::uint64_t threshold_;
    Range segment_;
    std::uint64_t next_grid_;
    std::uint64_t last_mark_ = 0;
    std::uint64_t last_content_cut_ = 0;
    std::vector<std::uint64_t> cuts_;
};

}  // namespace

Result<Chunking> Chunking::parse(std::string_view text) {
    const bool content_defined = text.starts_with(content_prefix);
    const auto size = parse_size(text.substr(content_defined ? content_prefix.size() : 0));
    if (!size) return size.error();
    const std::uint64_t largest =
        limits::chunk_size / (content_defined ? 2 * averages_per_grid : 1);
    if (*size < min_chunk_size || *size > largest) {
        return Error{0, "'" + std::string(text) + "' is not from " +
                            Chunking{min_chunk_size, content_defined}.name() + " to " +
                            Chunking{largest, content_defined}.name()};
    }
    return Chunking{*size, content_defined};
}

std::string Chunking::name() const {
    const std::string prefix(content_defined ? content_prefix : "");
    if (size % mib == 0) return prefix + std::to_string(size / mib) + "M";
    if (size % kib == 0) return prefix + std::to_string(size / kib) + "K";
    return prefix + std::to_string(size);
}

Range Chunking::context(Range segment, std::uint64_t file_size) const {
    if (content_defined) return ContentCutter(size, segment).context(file_size);
    return {std::min(round_up(segment.begin, size), file_size),
            std::min(round_up(segment.end, size), file_size)};
}

std::vector<std::uint64_t> Chunking::cuts(const Window& window, Range segment,
                                          std::uint64_t file_size) const {
    if (content_defined) return ContentCutter(size, segment).cut(window, file_size);
    const Range range = context(segment, file_size);
    std::vector<std::uint64_t> found;
    found.reserve(range.size() / size + 2);
    for (std::uint64_t cut = range.begin; cut < range.end; cut += size) found.push_back(cut);
    found.push_back(range.end);
    return found;
}

}  // namespace fhash::dedup
