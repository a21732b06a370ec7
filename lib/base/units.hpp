// Sizes and durations, as people write and read them.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace fhash {

using Seconds = std::chrono::duration<double>;

/// 4096, 4K, 4k, 4KiB or 1.5G, always in powers of 1024.
Result<std::uint64_t> parse_size(std::string_view text);
/// 90, 90s, 30m, 2h, 1.5h or 7d.
Result<Seconds> parse_duration(std::string_view text);

/// "512 B", "1.5 GiB".
std::string format_size(std::uint64_t bytes);
/// "0.25 s", "3m 05s", "2h 10m".
std::string format_duration(Seconds duration);

}  // namespace fhash
