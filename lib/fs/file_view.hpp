#pragma once

#include "fs/extents.hpp"
#include "fs/mapping.hpp"
#include "fs/read_buffer.hpp"

namespace fhash {

/// Fills the buffer with the next bytes of what can be read only in order, unless that ends first.
using ByteStream = std::function<Result<std::size_t>(std::span<std::uint8_t>)>;

/// One stretch of a file at a time, read into a buffer or mapped. Each call ends the last stretch.
class FileView {
public:
    /// Fewer than `length` bytes means that the file ends there.
    Result<Bytes> read(const OpenFile& file, std::uint64_t offset, std::size_t length);
    /// Like read, but gives nothing where read would wait for the disk.
    std::optional<Result<Bytes>> read_if_cached(const OpenFile& file, std::size_t length);
    /// What one read without waiting gives of the start of something that is not yet examined.
    Bytes speculative_read(int fd, std::size_t length);
    /// For a read that is made elsewhere.
    std::span<std::uint8_t> lend_buffer(std::size_t length) {
        reserve(length);
        return {buffer_.get(), length};
    }
    /// Fewer than `length` bytes means that it has ended.
    Result<Bytes> read_stream(const ByteStream& stream, std::size_t length);
    /// Reads the parts of `range` that are `data`, and gives the rest as zeros. It ends early if
    /// the file does.
    Result<Bytes> read_sparse(const OpenFile& file, Range range, std::span<const Range> data);
    /// Nothing if the file cannot be mapped. The stretch must lie within the file's size, and hold
    /// no hole: on tmpfs, a mapped hole takes memory for good once it is read.
    std::optional<Bytes> map(const OpenFile& file, std::uint64_t offset, std::size_t length);

    /// Ends the stretch. False if, since the last release, a mapping showed zeros in place of
    /// content that had gone or could not be read.
    [[nodiscard]] bool release();

private:
    void unmap();
    void reserve(std::size_t length);
    Result<Bytes> fill(const OpenFile& file, std::uint64_t offset, std::size_t filled,
                       std::size_t length);

    ReadBuffer buffer_;
    std::optional<Mapping> mapping_;
    bool intact_ = true;
};

/// Whether the byte at `offset` can be had without waiting for the disk, as far as we can tell.
bool is_cached(const OpenFile& file, std::uint64_t offset);
/// Asks the disk for a stretch without waiting for it.
void read_ahead(const OpenFile& file, std::uint64_t offset, std::uint64_t length);

}  // namespace fhash
