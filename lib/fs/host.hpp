// What this process may use of the machine.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/units.hpp"

namespace fhash {

/// By the affinity mask and the cgroup's quota.
std::size_t usable_cpus();
/// By the machine's size and the cgroup's limit.
std::uint64_t usable_memory();
/// Raises the soft limit on open files towards `wanted`, and returns what may be had of that.
std::size_t usable_descriptors(std::size_t wanted);

/// If a standard stream is closed, keeps a file of ours from taking its number. Using it still
/// fails.
void reserve_standard_descriptors();

/// Keeps the allocator from hoarding memory for each thread. Call before any thread starts.
void bound_heaps();
/// Gives what is free within the heaps back to the system.
void trim_heaps();

Seconds thread_cpu_time();
Seconds process_cpu_time();

/// Takes the processor and the disk only when nothing else wants them. Call before any thread
/// starts. False if the system refused either.
bool become_idle();

}  // namespace fhash
