// Hashing messages that are already in memory: chunks, the leaves of trees, benchmarks.
#pragma once

#include <span>

#include "hash/scheduler.hpp"

namespace fhash {

/// Sets digests[i] to the digest of inputs[i]. Leaves the scheduler idle.
void hash_each(Scheduler& scheduler, std::span<const Bytes> inputs, std::span<Digest> digests);

/// The same by the function that a tree is made of, rather than by the tree.
void hash_messages(Scheduler& scheduler, std::span<const Bytes> inputs, std::span<Digest> digests);

Digest hash_one(Scheduler& scheduler, Bytes input);

}  // namespace fhash
