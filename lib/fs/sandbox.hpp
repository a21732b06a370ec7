// A seccomp filter may kill a process for a call, as systemd's SystemCallFilter= does by default.
#pragma once

#include <cstdint>

namespace fhash {

/// The system calls that fhash can do without.
enum class OptionalCall : std::uint8_t {
    io_uring,
    cachestat,
    mincore,
    openat2,
    sched_setaffinity,
    sched_setscheduler,
    ioprio_set,
};

/// False if it would end the process. It may still fail with an error.
bool is_safe_to_call(OptionalCall call);

/// The C library does not know it yet. It is the same on every architecture.
inline constexpr long cachestat_number = 451;

}  // namespace fhash
