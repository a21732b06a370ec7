// Hashing messages that are already in memory: chunks, the leaves of trees, benchmarks.
#pragma once

#include <span>

#include "hash/scheduler.hpp"

namespace fhash {

/// Sets digests[i] to the digest of inputs[i]. Leaves the scheduler idle.
void hash_each(Scheduler& scheduler, std::span<const Bytes> inputs, std::span<Digest> digests);

Digest hash_one(Scheduler& scheduler, Bytes input);

}  // namespace fhash
