// The one reader of content. It decides between mapping and copying, skips holes, keeps to the rate
// limit, and lends out one window at a time.
#pragma once

#include <cstring>

#include "fs/file_view.hpp"
#include "pipeline/read_context.hpp"

namespace fhash {

/// Part of a file, in memory.
struct Window {
    Range range;
    /// Null if the whole range is a hole.
    const std::uint8_t* data = nullptr;

    const std::uint8_t* at(std::uint64_t offset) const { return data + (offset - range.begin); }
    Bytes bytes() const { return {data, range.size()}; }
    /// `part` is not empty.
    bool is_zeros(Range part) const {
        return data == nullptr ||
               (*at(part.begin) == 0 &&
                std::memcmp(at(part.begin), at(part.begin + 1), part.size() - 1) == 0);
    }
};

/// Used for one file after another, to keep its buffer. A window is valid until the next call.
class FileReader {
public:
    static constexpr std::size_t speculative_size = 64 * kib;

    /// A `map_size` for window(), which maps what it is asked for.
    static constexpr std::size_t any_size = SIZE_MAX / 2;

    explicit FileReader(ReadContext& context) : context_(context) {}

    /// The file must outlive the reading. next() maps `map_size` bytes at a time; with 0, nothing
    /// is mapped.
    void start(const OpenFile& file, std::size_t map_size, bool on_spinning_disk = false);
    /// The same for a part of a file on which another reader has been started. It begins at a
    /// multiple of 4 KiB, and ends at one or at UINT64_MAX.
    void start_part(const OpenFile& file, Range part, std::size_t map_size, bool on_spinning_disk);
    /// For next() alone. Both must outlive the reading.
    void start_stream(const OpenFile& file, const ByteStream* stream);

    /// The window that follows the last; an empty one at the end. All but the last are multiples of
    /// 4 KiB. A hole comes whole, or in parts of `longest_hole`.
    Result<Window> next(std::uint64_t longest_hole = UINT64_MAX);
    /// The last window was the last with any bytes, and stays valid until release().
    bool ended() const { return ended_; }
    std::uint64_t offset() const { return offset_; }
    /// Any range within the file's size. `counted` is the part that no other call will count as
    /// progress, if that is not all of it.
    Result<Window> window(Range range, std::optional<Range> counted = std::nullopt);
    /// Ends the last window. False if one that was mapped showed zeros in place of the content.
    [[nodiscard]] bool release() { return view_.release(); }

    /// Before start(): the whole file, if it is small and cached. Else less, or nothing.
    Bytes speculative_read(int fd);
    /// How much that reads at most; 0 if the options forbid it.
    std::size_t speculative_limit() const;
    /// For a speculative read that is made elsewhere.
    std::span<std::uint8_t> speculative_buffer() { return view_.lend_buffer(speculative_limit()); }
    /// After start(), in place of prefetch(): the speculative read holds the whole file.
    void use_speculative_read(Bytes content) { prefetched_ = content; }
    /// Whether the first window can be had at once. If not, the disk has been asked for it.
    bool prefetch();

private:
    bool may_read_early() const;
    bool may_have_holes() const;
    std::size_t read_size() const;
    bool keep_ahead();
    Result<Window> next_of_file(std::uint64_t longest_hole);
    Result<Bytes> next_data(std::uint64_t most);
    Result<Bytes> load(Range range, std::span<const Range> data);

    ReadContext& context_;
    FileView view_;
    DataFinder finder_;
    const OpenFile* file_ = nullptr;
    const ByteStream* stream_ = nullptr;
    std::size_t map_size_ = 0;
    std::uint64_t offset_ = 0;
    std::uint64_t end_ = UINT64_MAX;
    std::uint64_t requested_until_ = 0;
    bool on_spinning_disk_ = false;
    bool ended_ = false;
    std::optional<Result<Bytes>> prefetched_;
};

}  // namespace fhash
