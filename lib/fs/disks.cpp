#include "fs/disks.hpp"

#include <fcntl.h>
#include <sys/sysmacros.h>

#include <chrono>

#include "fs/file_view.hpp"

namespace fhash {
namespace {

bool has_rotational_flag(std::uint64_t device) {
    const std::string folder =
        "/sys/dev/block/" + std::to_string(major(device)) + ":" + std::to_string(minor(device));
    auto flag = read_file(folder + "/queue/rotational", 16);
    if (!flag) flag = read_file(folder + "/../queue/rotational", 16);  // of a partition
    return flag && flag->starts_with('1');
}

bool read_is_slow(const OpenFile& file, std::uint64_t offset) {
    // Half a turn at 15,000 rpm: no head is there sooner on average, and any SSD is.
    constexpr std::chrono::milliseconds quickest_seek{2};
    offset += file.base();
    posix_fadvise(file.descriptor(), static_cast<off_t>(offset / huge_page_size * huge_page_size),
                  0, POSIX_FADV_DONTNEED);
    const auto start = std::chrono::steady_clock::now();
    std::uint8_t byte = 0;
    return read_full_at(file.descriptor(), {&byte, 1}, offset) &&
           std::chrono::steady_clock::now() - start > quickest_seek;
}

}  // namespace

Disks::Evidence& Disks::evidence_of(std::uint64_t device) {
    const auto [found, is_new] = devices_.try_emplace(device);
    if (is_new) found->second.claims_to_rotate = has_rotational_flag(device);
    return found->second;
}

bool Disks::claims_to_rotate(std::uint64_t device) {
    const std::scoped_lock lock(mutex_);
    return evidence_of(device).claims_to_rotate;
}

bool Disks::is_cold_and_spinning(const OpenFile& file, bool bypasses_cache) {
    constexpr int enough_slow_reads = 5;
    constexpr int enough_quick_reads = 2;
    const std::scoped_lock lock(mutex_);
    Evidence& disk = evidence_of(file.status.id.device);
    if (!disk.claims_to_rotate || disk.quick_reads >= enough_quick_reads ||
        (!bypasses_cache && is_cached(file, 0)))
        return false;
    if (disk.slow_reads < enough_slow_reads) {
        ++(read_is_slow(file, file.status.size - 1) ? disk.slow_reads : disk.quick_reads);
    }
    return disk.slow_reads > 2 * disk.quick_reads;
}

}  // namespace fhash
