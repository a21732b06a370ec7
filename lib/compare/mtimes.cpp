#include "compare/mtimes.hpp"

#include <algorithm>
#include <cstdlib>

namespace fhash {
namespace {

constexpr std::int64_t one_second = 1'000'000'000;

/// The coarsest of the known steps that the time is a multiple of, in nanoseconds.
std::int64_t step_of(Timestamp time) {
    if (time.nanoseconds == 0) return time.seconds % 2 == 0 ? 2 * one_second : one_second;
    for (const std::int64_t step : {10'000'000, 1'000'000, 1'000, 100}) {
        if (time.nanoseconds % step == 0) return step;
    }
    return 1;
}

}  // namespace

bool is_same_moment(Timestamp a, Timestamp b) {
    if (rounded_down(a) != rounded_down(b) && rounded_up(a) != rounded_up(b)) return false;
    const std::int64_t apart = (a.seconds - b.seconds) * one_second + a.nanoseconds - b.nanoseconds;
    return std::abs(apart) < std::max(step_of(a), step_of(b));
}

std::int64_t rounded_down(Timestamp time) { return time.seconds >> 1; }

std::int64_t rounded_up(Timestamp time) {
    return rounded_down(time) + (step_of(time) == 2 * one_second ? 0 : 1);
}

}  // namespace fhash
