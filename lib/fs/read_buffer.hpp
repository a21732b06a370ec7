#pragma once

#include <cstdint>
#include <utility>

#include "base/units.hpp"

namespace fhash {

/// O_DIRECT wants buffers, offsets and lengths that are multiples of this.
inline constexpr std::size_t direct_alignment = 4096;
inline constexpr std::size_t huge_page_size = 2 * mib;

/// Memory to read into, aligned for O_DIRECT. Long ones lie in huge pages: a direct read is then
/// one transfer and not hundreds, which can double a disk's speed.
class ReadBuffer {
public:
    ReadBuffer() = default;
    ReadBuffer(const ReadBuffer&) = delete;
    ~ReadBuffer() { release(); }

    /// The content is lost if it has to grow.
    void reserve(std::size_t length) {
        if (length > capacity_) grow(length);
    }
    std::uint8_t* get() const { return memory_; }

private:
    void grow(std::size_t length);
    void release();

    std::uint8_t* memory_ = nullptr;
    std::size_t capacity_ = 0;
};

}  // namespace fhash
