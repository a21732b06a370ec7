#include "fs/sandbox.hpp"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <span>

#include "fs/fd.hpp"

namespace fhash {
namespace {

struct Probe {
    OptionalCall call;
    long number;
};

constexpr Probe probes[] = {
    {OptionalCall::io_uring, SYS_io_uring_setup},
    {OptionalCall::io_uring, SYS_io_uring_enter},
    {OptionalCall::io_uring, SYS_io_uring_register},
    {OptionalCall::cachestat, cachestat_number},
    {OptionalCall::mincore, SYS_mincore},
    {OptionalCall::openat2, SYS_openat2},
    {OptionalCall::sched_setaffinity, SYS_sched_setaffinity},
    {OptionalCall::sched_setscheduler, SYS_sched_setscheduler},
    {OptionalCall::ioprio_set, SYS_ioprio_set},
};

unsigned bit_of(OptionalCall call) { return 1U << static_cast<unsigned>(call); }

/// A filter cannot be read, so a child makes the calls, with arguments that the kernel refuses.
bool child_survives(std::span<const Probe> calls) {
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        for (const Probe& probe : calls) syscall(probe.number, -1L, -1L, -1L, -1L, -1L, -1L);
        _exit(0);
    }
    int status = 0;
    return child > 0 && retry([&] { return waitpid(child, &status, 0); }) == child && status == 0;
}

unsigned find_fatal_calls() noexcept {
    if (prctl(PR_GET_SECCOMP) <= 0) return 0;
    std::signal(SIGCHLD, SIG_DFL);  // were it ignored, a child would leave no status
    if (child_survives(probes)) return 0;
    unsigned fatal = 0;
    for (const Probe& probe : probes) {
        if ((fatal & bit_of(probe.call)) == 0 && !child_survives({&probe, 1}))
            fatal |= bit_of(probe.call);
    }
    return fatal;
}

// Before main(), as a fork can spoil a direct read that another thread has in flight.
const unsigned fatal_calls = find_fatal_calls();

}  // namespace

bool is_safe_to_call(OptionalCall call) { return (fatal_calls & bit_of(call)) == 0; }

}  // namespace fhash
