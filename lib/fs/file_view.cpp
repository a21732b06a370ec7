#include "fs/file_view.hpp"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "fs/page_cache.hpp"

namespace fhash {
namespace {

constexpr ssize_t would_wait = -1;
constexpr std::uint64_t no_device = ~0ULL;

std::atomic<std::uint64_t> unable_device{no_device};  // the last that lacked RWF_NOWAIT

/// The bytes read, or would_wait. 0 where the file system cannot say; a plain read then follows.
ssize_t read_without_waiting(const OpenFile& file, std::span<std::uint8_t> buffer,
                             std::uint64_t offset) {
    if (file.status.id.device == unable_device.load(std::memory_order_relaxed)) return 0;
    const iovec vector{buffer.data(), buffer.size()};
    const ssize_t got = preadv2(file.descriptor(), &vector, 1,
                                static_cast<off_t>(file.base() + offset), RWF_NOWAIT);
    if (got >= 0) return got;
    if (errno == EAGAIN) return would_wait;
    if (errno == EOPNOTSUPP) unable_device = file.status.id.device;
    return 0;
}

/// What follows a part is none of its content.
std::size_t within_part(const OpenFile& file, std::uint64_t offset, std::size_t length) {
    if (!file.part) return length;
    return std::min<std::uint64_t>(length, file.part->size - std::min(offset, file.part->size));
}

}  // namespace

void FileView::unmap() {
    if (mapping_ && mapping_->poisoned()) intact_ = false;
    mapping_.reset();
}

bool FileView::release() {
    unmap();
    return std::exchange(intact_, true);
}

void FileView::reserve(std::size_t length) {
    unmap();
    buffer_.reserve(length);
}

Result<Bytes> FileView::fill(const OpenFile& file, std::uint64_t offset, std::size_t filled,
                             std::size_t length) {
    const int fd = file.descriptor();
    // A short read that ends at the file's size needs no second call to prove the end.
    while (filled < length && (filled == 0 || offset + filled != file.status.size)) {
        std::uint8_t* const into = buffer_.get() + filled;
        ssize_t got = retry([&] {
            return pread(fd, into, length - filled,
                         static_cast<off_t>(file.base() + offset + filled));
        });
        if (got < 0 && errno == ESPIPE)
            got = retry([&] { return ::read(fd, into, length - filled); });
        if (got == 0) break;
        if (got > 0) {
            filled += got;
        } else if (const Error error = Error::last();
                   error.code != EINVAL || !give_up_direct_reads(fd)) {
            return error;
        }
    }
    return Bytes(buffer_.get(), filled);
}

Result<Bytes> FileView::read(const OpenFile& file, std::uint64_t offset, std::size_t length) {
    length = within_part(file, offset, length);
    if (file.is_in_memory()) return Bytes(file.part->data + offset, length);
    reserve(length);
    return fill(file, offset, 0, length);
}

std::optional<Result<Bytes>> FileView::read_if_cached(const OpenFile& file, std::size_t length) {
    if (file.is_in_memory()) return read(file, 0, length);
    length = within_part(file, 0, length);
    reserve(length);
    const ssize_t got = read_without_waiting(file, {buffer_.get(), length}, 0);
    if (got == would_wait) return std::nullopt;
    return fill(file, 0, got, length);
}

Bytes FileView::speculative_read(int fd, std::size_t length) {
    reserve(length);
    const iovec vector{buffer_.get(), length};
    const ssize_t got = unable_device == no_device ? preadv2(fd, &vector, 1, 0, RWF_NOWAIT) : 0;
    return {buffer_.get(), static_cast<std::size_t>(std::max<ssize_t>(got, 0))};
}

Result<Bytes> FileView::read_stream(const ByteStream& stream, std::size_t length) {
    reserve(length);
    const auto got = stream({buffer_.get(), length});
    if (!got) return got.error();
    return Bytes(buffer_.get(), *got);
}

Result<Bytes> FileView::read_sparse(const OpenFile& file, Range range,
                                    std::span<const Range> data) {
    reserve(range.size());
    std::fill_n(buffer_.get(), range.size(), 0);
    for (const Range& stretch : data) {
        auto filled =
            fill(file, range.begin, stretch.begin - range.begin, stretch.end - range.begin);
        if (!filled || filled->size() < stretch.end - range.begin) return filled;
    }
    return Bytes(buffer_.get(), range.size());
}

std::optional<Bytes> FileView::map(const OpenFile& file, std::uint64_t offset, std::size_t length) {
    unmap();
    if (file.is_in_memory()) return Bytes(file.part->data + offset, length);
    mapping_ = Mapping::map(file.descriptor(), file.base() + offset, length);
    if (!mapping_) return std::nullopt;
    return mapping_->bytes();
}

bool is_cached(const OpenFile& file, std::uint64_t offset) {
    std::uint8_t byte = 0;
    return file.is_in_memory() || read_without_waiting(file, {&byte, 1}, offset) != would_wait;
}

void read_ahead(const OpenFile& file, std::uint64_t offset, std::uint64_t length) {
    // The kernel cuts each request down to the device's limit, which is seldom below this.
    constexpr std::uint64_t request = mib;
    const std::uint64_t end = std::min(offset + length, file.status.size);
    for (; offset < end; offset += request) {
        posix_fadvise(file.descriptor(), static_cast<off_t>(file.base() + offset),
                      static_cast<off_t>(std::min(request, end - offset)), POSIX_FADV_WILLNEED);
    }
}

}  // namespace fhash
