#pragma once

#include <optional>

#include "base/bytes.hpp"

namespace fhash {

/// A read-only map of part of a file that survives the file's truncation or an I/O error.
///
/// Either raises SIGBUS in the middle of a kernel. The handler lays zeros over the mapping, marks
/// it and returns, so the kernel finishes and its other lanes stay right.
class Mapping {
public:
    /// Nothing if the file cannot be mapped. `offset` may have any alignment.
    static std::optional<Mapping> map(int fd, std::uint64_t offset, std::size_t length);

    Mapping(Mapping&& other) noexcept;
    Mapping& operator=(Mapping&& other) noexcept;
    ~Mapping();

    Bytes bytes() const { return bytes_; }
    /// Some of what has been read from here was not the file's.
    bool poisoned() const;
    /// Whether its last page is. The kernel says yes of any file that we neither own nor may write.
    bool ends_in_cache() const;

    struct Slot;

private:
    Mapping(Slot* slot, Bytes bytes) : slot_(slot), bytes_(bytes) {}

    Slot* slot_;
    Bytes bytes_;
};

}  // namespace fhash
