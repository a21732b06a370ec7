#include "fs/host.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/path.hpp"
#include "base/text.hpp"
#include "fs/fd.hpp"
#include "fs/sandbox.hpp"

namespace fhash {
namespace {

constexpr std::size_t small_file = 64 * kib;

/// This process's cgroup and those above it, in version 2 and in version 1's `controller`.
std::vector<std::string> cgroup_folders(const std::string& controller, bool version_1) {
    std::vector<std::string> folders;
    static const auto table = read_file("/proc/self/cgroup", small_file);
    for (std::string_view rest = table ? *table : std::string_view(); !rest.empty();) {
        const std::string_view line = take_until(rest, "\n");
        const std::size_t first = line.find(':') + 1;
        const std::size_t second = line.find(":/");
        if (second == std::string_view::npos) continue;
        const std::string names = "," + std::string(line.substr(first, second - first)) + ",";
        if (names.find(version_1 ? "," + controller + "," : ",,") == std::string::npos) continue;

        const std::string top = version_1 ? "/sys/fs/cgroup/" + controller : "/sys/fs/cgroup";
        for (std::string_view group = line.substr(second + 1);; group = parent_path(group)) {
            folders.push_back(top + std::string(group) + "/");
            if (group == "/") break;
        }
    }
    return folders;
}

/// The first two numbers in a file, 0 for "max", "-1" or no such file.
std::array<std::uint64_t, 2> numbers_in(const std::string& path) {
    const auto text = read_file(path, small_file);
    if (!text) return {};
    const std::string_view line = std::string_view(*text).substr(0, text->find('\n'));
    const std::size_t space = line.find(' ');
    return {parse_number<std::uint64_t>(line.substr(0, space)).value_or(0),
            parse_number<std::uint64_t>(line.substr(space + 1)).value_or(0)};
}

Seconds read_clock(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

Seconds thread_cpu_time() { return read_clock(CLOCK_THREAD_CPUTIME_ID); }

Seconds process_cpu_time() { return read_clock(CLOCK_PROCESS_CPUTIME_ID); }

std::size_t usable_cpus() {
    std::array<cpu_set_t, 8> mask{};
    std::uint64_t cpus = sched_getaffinity(0, sizeof mask, mask.data()) == 0
                             ? CPU_COUNT_S(sizeof mask, mask.data())
                             : std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L);
    const auto limit = [&](std::uint64_t quota, std::uint64_t period) {
        if (quota > 0 && period > 0) cpus = std::min(cpus, (quota + period - 1) / period);
    };
    for (const std::string& folder : cgroup_folders("cpu", false)) {
        const auto [quota, period] = numbers_in(folder + "cpu.max");
        limit(quota, period);
    }
    for (const std::string& folder : cgroup_folders("cpu", true)) {
        limit(numbers_in(folder + "cpu.cfs_quota_us")[0],
              numbers_in(folder + "cpu.cfs_period_us")[0]);
    }
    return cpus;
}

std::uint64_t usable_memory() {
    std::uint64_t bytes =
        static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    for (const bool version_1 : {false, true}) {
        for (const std::string& folder : cgroup_folders("memory", version_1)) {
            const auto limit =
                numbers_in(folder + (version_1 ? "memory.limit_in_bytes" : "memory.max"))[0];
            if (limit > 0) bytes = std::min(bytes, limit);
        }
    }
    return bytes;
}

std::size_t usable_descriptors(std::size_t wanted) {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return 0;
    const rlimit raised{std::min<rlim_t>(wanted, limit.rlim_max), limit.rlim_max};
    if (raised.rlim_cur > limit.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
    return std::min<rlim_t>(wanted, limit.rlim_cur);
}

void reserve_standard_descriptors() {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
        if (fcntl(fd, F_GETFD) < 0 && errno == EBADF) open("/", O_PATH);
    }
}

// glibc makes up to eight heaps for each core. Each stays at its own peak, which is a few MiB of
// batches, and left to itself it keeps more with every big block that is freed.
void bound_heaps() {
    mallopt(M_ARENA_MAX, 8);
    mallopt(M_MMAP_THRESHOLD, 2 * mib);
    mallopt(M_TRIM_THRESHOLD, 2 * mib);
}

void trim_heaps() { malloc_trim(0); }

bool become_idle() {
    constexpr int this_process = 1;      // IOPRIO_WHO_PROCESS
    constexpr int idle_class = 3 << 13;  // IOPRIO_CLASS_IDLE, in place
    const sched_param none{};
    const bool processor = is_safe_to_call(OptionalCall::sched_setscheduler) &&
                           sched_setscheduler(0, SCHED_IDLE, &none) == 0;
    const bool disk = is_safe_to_call(OptionalCall::ioprio_set) &&
                      syscall(SYS_ioprio_set, this_process, 0, idle_class) == 0;
    return processor && disk;
}

}  // namespace fhash
