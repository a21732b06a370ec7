#include "pipeline/file_reader.hpp"

#include <algorithm>

namespace fhash {
namespace {

// Stays in the level-2 cache between the copy and the kernel.
constexpr std::size_t cached_read_size = 128 * kib;
// O_DIRECT has no read-ahead, so each request must be long.
constexpr std::size_t direct_read_size = mib;
// Long enough that a spinning disk spends its time reading rather than seeking.
constexpr std::uint64_t long_read_ahead = 16 * mib;
// From here on the kernel's own read-ahead for a mapping is better than any that we can ask for:
// it brings huge folios.
constexpr std::uint64_t huge_folio = 2 * mib;

}  // namespace

void FileReader::start(const OpenFile& file, std::size_t window, bool on_spinning_disk) {
    file_ = &file;
    window_ = context_.should_map(file.status.size) ? window : 0;
    on_spinning_disk_ = on_spinning_disk;
    offset_ = requested_until_ = 0;
    ended_ = false;
    prepared_.reset();
    if (context_.options().bypass_cache) bypass_cache(file);
}

std::size_t FileReader::read_size() const {
    const ReadOptions& options = context_.options();
    const std::size_t size = options.bypass_cache ? direct_read_size : cached_read_size;
    if (options.bytes_per_second == 0) return size;
    // A slow rate still lets the thread look up several times a second.
    const std::uint64_t blocks = options.bytes_per_second / 32 / direct_alignment;
    return std::clamp<std::uint64_t>(blocks * direct_alignment, direct_alignment, size);
}

bool FileReader::may_hurry() const {
    return !context_.options().bypass_cache && context_.options().bytes_per_second == 0;
}

Bytes FileReader::speculative_read(int fd) {
    if (!may_hurry() || context_.options().io == IoMethod::mmap) return {};
    const Bytes start = view_.speculative_read(fd, glance_size);
    return start.size() < glance_size ? start : Bytes();
}

bool FileReader::prepare() {
    if (!may_hurry() || file_->status.size == 0) return true;
    if (window_ > 0) {
        if (file_->status.size >= huge_folio || is_cached(*file_, 0)) return true;
    } else {
        prepared_ = view_.read_if_cached(*file_, read_size());
        if (prepared_) return true;
    }
    read_ahead(*file_, 0, huge_folio);
    return false;
}

std::optional<Bytes> FileReader::map_next() {
    const std::uint64_t size = file_->status.size;
    if (window_ == 0 || offset_ >= size) return std::nullopt;
    const std::uint64_t end = std::min(offset_ + window_, size);
    const auto piece = view_.map(*file_, offset_, end - offset_);
    if (!piece) window_ = 0;
    // Files that only claim a size cannot be mapped, and one that has grown shows it in its status.
    ended_ = piece && end == size;
    return piece;
}

Result<Bytes> FileReader::read_next() {
    const std::size_t wanted = read_size();
    Result<Bytes> piece =
        prepared_ ? *std::exchange(prepared_, std::nullopt) : view_.read(*file_, offset_, wanted);
    ended_ = !piece || piece->size() < wanted;
    return piece;
}

Result<Bytes> FileReader::next() {
    if (ended_) return Bytes();
    if (on_spinning_disk_ && requested_until_ <= offset_ + window_ + long_read_ahead / 2) {
        read_ahead(*file_, requested_until_, long_read_ahead);
        requested_until_ += long_read_ahead;
    }
    const auto mapped = map_next();
    Result<Bytes> piece = mapped ? *mapped : read_next();
    if (piece) {
        offset_ += piece->size();
        context_.count_read(piece->size());
    }
    return piece;
}

}  // namespace fhash
