#include "fs/unchanged.hpp"

#include <ctime>
#include <thread>

namespace fhash {

bool is_unchanged(const Stamp& now, std::uint64_t size, Timestamp mtime, Timestamp read_at) {
    // Whole seconds suggest a file system that keeps no more; FAT keeps only even ones.
    const auto predates_read = [&](Timestamp time, double tick) {
        return read_at.seconds_since(time) > (time.nanoseconds == 0 ? 2 : tick);
    };
    return now.size == size && now.mtime == mtime && !is_placeholder(mtime) &&
           predates_read(mtime, 0.05) && predates_read(now.ctime, 0);
}

void wait_for_file_times(Timestamp moment) {
    constexpr int longest_tick_ms = 10;
    for (int waited = 0; waited <= longest_tick_ms; ++waited) {
        timespec coarse{};
        clock_gettime(CLOCK_REALTIME_COARSE, &coarse);
        if (Timestamp{coarse.tv_sec, static_cast<std::uint32_t>(coarse.tv_nsec)} >= moment) return;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

}  // namespace fhash
