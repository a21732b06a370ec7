#include "pipeline/file_reader.hpp"

#include <algorithm>

#include "fs/page_cache.hpp"
#include "pipeline/stability.hpp"

namespace fhash {
namespace {

// Stays in the level-2 cache between the copy and the kernel.
constexpr std::size_t cached_read_size = 128 * kib;
// O_DIRECT has no read-ahead, so each request must be long.
constexpr std::size_t direct_read_size = mib;
constexpr std::size_t pipe_capacity = 64 * kib;
// Long enough that a spinning disk spends its time reading rather than seeking.
constexpr std::uint64_t long_read_ahead = 16 * mib;
constexpr std::uint64_t short_read_ahead = 2 * huge_page_size;

constexpr std::uint64_t align_down(std::uint64_t offset) {
    return offset / direct_alignment * direct_alignment;
}
constexpr std::uint64_t align_up(std::uint64_t offset) {
    return align_down(offset + direct_alignment - 1);
}

std::uint64_t overlap(std::span<const Range> stretches, Range range) {
    std::uint64_t total = 0;
    for (const Range& stretch : stretches) {
        total += std::clamp(stretch.end, range.begin, range.end) -
                 std::clamp(stretch.begin, range.begin, range.end);
    }
    return total;
}

}  // namespace

void FileReader::start(const OpenFile& file, std::size_t map_size, bool on_spinning_disk) {
    start_part(file, {0, UINT64_MAX}, map_size, on_spinning_disk);
    if (context_.options().bypass_cache && !file.part) context_.note_cache_use(bypass_cache(file));
}

void FileReader::start_part(const OpenFile& file, Range part, std::size_t map_size,
                            bool on_spinning_disk) {
    start_stream(file, nullptr);
    map_size_ = context_.should_map(file.status.size) ? map_size : 0;
    on_spinning_disk_ = on_spinning_disk;
    offset_ = part.begin;
    end_ = part.end;
    requested_until_ = offset_;
    // As the reader of the part before it has left that.
    if (on_spinning_disk && offset_ > 0)
        requested_until_ =
            ((offset_ + long_read_ahead / 2) / long_read_ahead + 1) * long_read_ahead;
}

void FileReader::start_stream(const OpenFile& file, const ByteStream* stream) {
    file_ = &file;
    stream_ = stream;
    finder_ = {};
    offset_ = requested_until_ = 0;
    end_ = UINT64_MAX;
    ended_ = false;
    prefetched_.reset();
}

// Asking costs a small file more than reading its holes, as long as they are not mapped.
bool FileReader::may_have_holes() const {
    const FileStatus& status = file_->status;
    return status.allocated < status.size && (status.size > speculative_size || map_size_ > 0);
}

std::size_t FileReader::read_size() const {
    const ReadOptions& options = context_.options();
    const bool is_direct = options.bypass_cache && !context_.has_high_latency();
    const std::size_t size =
        is_direct && on_spinning_disk_
            ? huge_page_size
            : std::min(is_direct ? direct_read_size : cached_read_size, context_.buffer_size());
    if (options.bytes_per_second == 0) return size;
    // At a slow rate, the thread should still return several times a second to see a stop.
    return std::clamp<std::uint64_t>(align_down(options.bytes_per_second / 32), direct_alignment,
                                     size);
}

bool FileReader::may_read_early() const {
    return !context_.options().bypass_cache && context_.options().bytes_per_second == 0;
}

std::size_t FileReader::speculative_limit() const {
    if (!may_read_early() || context_.options().io == IoMethod::mmap) return 0;
    return std::min(speculative_size, context_.buffer_size());
}

Bytes FileReader::speculative_read(int fd) {
    const std::size_t size = speculative_limit();
    const Bytes start = size > 0 ? view_.speculative_read(fd, size) : Bytes();
    return start.size() < size ? start : Bytes();
}

bool FileReader::prefetch() {
    if (!may_read_early() || file_->status.size == 0 || may_have_holes()) return true;
    if (map_size_ > 0) {
        if (file_->status.size >= huge_page_size) return on_spinning_disk_ || keep_ahead();
        if (is_cached(*file_, 0)) return true;
    } else if (offset_ > 0) {
        return true;
    } else {
        prefetched_ = view_.read_if_cached(*file_, read_size());
        if (prefetched_) return true;
    }
    read_ahead(*file_, 0, huge_page_size);
    return false;
}

/// False if the disk has been asked for something.
bool FileReader::keep_ahead() {
    if (on_spinning_disk_ && requested_until_ <= offset_ + map_size_ + long_read_ahead / 2) {
        requested_until_ = std::max(requested_until_, offset_);
        read_ahead(*file_, requested_until_, long_read_ahead);
        requested_until_ += long_read_ahead;
        return false;
    }
    const std::uint64_t end = std::min(end_, file_->status.size);
    if (on_spinning_disk_ || map_size_ == 0 || end < huge_page_size || may_have_holes())
        return true;
    bool is_at_hand = true;
    while (requested_until_ < std::min(end, offset_ + map_size_ + short_read_ahead / 2)) {
        const Range next{requested_until_, std::min(end, requested_until_ + short_read_ahead)};
        is_at_hand &= context_.prefetcher().fetch(*file_, next);
        requested_until_ = next.end;
    }
    return is_at_hand;
}

Result<Window> FileReader::next(std::uint64_t longest_hole) {
    if (ended_) return Window{{offset_, offset_}};
    Result<Window> window = next_of_file(longest_hole);
    if (!window) {
        ended_ = true;
        return window;
    }
    offset_ = window->range.end;
    ended_ |= offset_ == end_;
    if (window->data == nullptr) {
        context_.count_holes(window->range.size());
    } else if (!file_->is_in_memory()) {
        context_.count_read(window->range.size());
    }
    return window;
}

Result<Window> FileReader::next_of_file(std::uint64_t longest_hole) {
    const std::uint64_t size = file_->status.size;
    std::uint64_t most = end_ - offset_;
    if (stream_ == nullptr && may_have_holes() && !prefetched_ && offset_ < size) {
        const auto data = finder_.data_from(*file_, offset_);
        if (!data) return data.error();
        const std::uint64_t hole_end = data->begin >= size ? size : align_down(data->begin);
        if (hole_end > offset_) {
            const Range hole{offset_, offset_ + std::min({hole_end - offset_, longest_hole, most})};
            ended_ = hole.end == size;
            return Window{hole};
        }
        if (data->end < size) most = std::min(most, align_up(data->end) - offset_);
    }
    const auto bytes = next_data(most);
    if (!bytes) return bytes.error();
    return Window{{offset_, offset_ + bytes->size()}, bytes->data()};
}

Result<Bytes> FileReader::next_data(std::uint64_t most) {
    if (stream_ != nullptr) {
        auto bytes = view_.read_stream(*stream_, pipe_capacity);
        ended_ = !bytes || bytes->size() < pipe_capacity;  // a terminal would wait for a second end
        return bytes;
    }
    // What a direct read has not asked for would only fill the cache.
    if (!context_.options().bypass_cache) keep_ahead();
    if (const std::uint64_t size = file_->status.size; map_size_ > 0 && offset_ < size) {
        const auto length = std::min<std::uint64_t>({map_size_, most, size - offset_});
        // Files that only claim a size cannot be mapped; one that has grown shows it in its status.
        if (const auto mapped = view_.map(*file_, offset_, length)) {
            ended_ = offset_ + length == size;
            return *mapped;
        }
        map_size_ = 0;
    }
    // A direct read fills all that it is offered, if only with zeros. One more byte shows the end.
    if (context_.options().bypass_cache && offset_ < file_->status.size)
        most = std::min(most, align_up(file_->status.size - offset_ + 1));
    const std::size_t length = std::min<std::uint64_t>(read_size(), most);
    auto bytes = prefetched_ ? *std::exchange(prefetched_, std::nullopt)
                             : view_.read(*file_, offset_, length);
    ended_ = !bytes || bytes->size() < length;
    return bytes;
}

Result<Window> FileReader::window(Range range, std::optional<Range> counted) {
    const bool worth_asking =
        may_have_holes() && (range.size() > direct_alignment || map_size_ > 0);
    const auto data = worth_asking ? finder_.within(*file_, range) : std::vector{range};
    if (!data) return data.error();
    const std::uint64_t stored = overlap(*data, counted.value_or(range));
    context_.count_holes(counted.value_or(range).size() - stored);
    context_.count_read(stored);
    if (data->empty()) return Window{range};

    const auto bytes = load(range, *data);
    if (!bytes) return bytes.error();
    if (bytes->size() < range.size()) return changed_while_read();
    return Window{range, bytes->data()};
}

Result<Bytes> FileReader::load(Range range, std::span<const Range> data) {
    if (data.front() != range) return view_.read_sparse(*file_, range, data);
    if (map_size_ > 0) {
        if (const auto mapped = view_.map(*file_, range.begin, range.size())) return *mapped;
    }
    return view_.read(*file_, range.begin,
                      context_.options().bypass_cache ? align_up(range.size()) : range.size());
}

}  // namespace fhash
