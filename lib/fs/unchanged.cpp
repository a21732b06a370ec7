#include "fs/unchanged.hpp"

#include <ctime>
#include <thread>

namespace fhash {

Seconds tick_of(Timestamp file_time) {
    constexpr Seconds fine_tick{0.03};
    // Whole seconds suggest a file system that keeps no more; FAT keeps only even ones.
    if (file_time.nanoseconds != 0) return fine_tick;
    return fine_tick + Seconds(file_time.seconds % 2 == 0 ? 2 : 1);
}

bool is_unchanged(const Stamp& now, std::uint64_t size, Timestamp mtime, Timestamp read_at) {
    const auto age_of = [&](Timestamp time) { return Seconds(read_at.seconds_since(time)); };
    // Recording ends with wait_for_file_times(), so a fine ctime needs no margin.
    const Seconds margin = now.ctime.nanoseconds != 0 ? Seconds(0) : tick_of(now.ctime);
    return now.size == size && now.mtime == mtime && !is_placeholder(mtime) &&
           age_of(mtime) > tick_of(mtime) && age_of(now.ctime) > margin;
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
