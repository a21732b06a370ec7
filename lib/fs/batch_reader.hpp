#pragma once

#include <memory>
#include <span>

#include "base/bytes.hpp"

struct io_uring;

namespace fhash {

/// Opens and reads several cached files of one folder in one system call, by io_uring. It
/// follows no link, waits for nothing, and takes no byte from a FIFO. For the thread that made it.
class BatchReader {
public:
    static constexpr std::size_t most_files = 32;

    struct File {
        const char* name;
        std::span<std::uint8_t> buffer;
        /// The start of the content; empty if anything stood in the way.
        Bytes content;
    };

    /// Null where the kernel is older than 6.1, or a sandbox forbids it.
    static std::unique_ptr<BatchReader> make();
    BatchReader(const BatchReader&) = delete;
    ~BatchReader();

    /// False if the ring has failed, and is not to be used again.
    [[nodiscard]] bool read(int folder, std::span<File> files);

private:
    explicit BatchReader(std::unique_ptr<io_uring> ring);

    std::unique_ptr<io_uring> ring_;
};

}  // namespace fhash
