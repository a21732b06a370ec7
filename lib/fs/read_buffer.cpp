#include "fs/read_buffer.hpp"

#include <sys/mman.h>

#include <bit>
#include <cstdlib>
#include <map>
#include <mutex>
#include <new>
#include <vector>

namespace fhash {
namespace {

bool is_part_of_huge_page(std::size_t length) {
    return length > 128 * kib && length <= huge_page_size;
}

std::uint8_t* allocate_aligned(std::size_t alignment, std::size_t length) {
    void* const memory = std::aligned_alloc(alignment, length);
    if (memory == nullptr) throw std::bad_alloc();
    return static_cast<std::uint8_t*>(memory);
}

/// Cuts huge pages into buffers whose lengths are powers of two, and keeps them for the next taker.
class HugePageParts {
public:
    static HugePageParts& shared() {
        static auto* const parts = new HugePageParts;  // buffers may outlive any static object
        return *parts;
    }

    std::uint8_t* take(std::size_t length) {
        const std::scoped_lock lock(mutex_);
        std::vector<std::uint8_t*>& idle = idle_[length];
        if (idle.empty()) {
            std::uint8_t* const page = allocate_aligned(huge_page_size, huge_page_size);
            madvise(page, huge_page_size, MADV_HUGEPAGE);
            for (std::size_t at = 0; at < huge_page_size; at += length) idle.push_back(page + at);
        }
        std::uint8_t* const part = idle.back();
        idle.pop_back();
        return part;
    }

    void give_back(std::uint8_t* part, std::size_t length) {
        const std::scoped_lock lock(mutex_);
        idle_[length].push_back(part);
    }

private:
    std::mutex mutex_;
    std::map<std::size_t, std::vector<std::uint8_t*>> idle_;
};

}  // namespace

void ReadBuffer::grow(std::size_t length) {
    release();
    const bool is_part = is_part_of_huge_page(length);
    length = is_part ? std::bit_ceil(length)
                     : (length + direct_alignment - 1) / direct_alignment * direct_alignment;
    memory_ =
        is_part ? HugePageParts::shared().take(length) : allocate_aligned(direct_alignment, length);
    capacity_ = length;
}

void ReadBuffer::release() {
    is_part_of_huge_page(capacity_) ? HugePageParts::shared().give_back(memory_, capacity_)
                                    : std::free(memory_);
    memory_ = nullptr;
    capacity_ = 0;
}

}  // namespace fhash
