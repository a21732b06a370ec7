// Duplicate chunks, for several chunkings in one pass over the data.
//
// Threads cut and hash segments in any order. Their chunks reach the index in the order of the
// scan, from the submitting thread, so it needs no locks and its answers do not depend on timing.
#pragma once

#include "dedup/cache.hpp"
#include "dedup/chunker.hpp"
#include "dedup/duplicate_runs.hpp"
#include "dedup/inventory.hpp"

namespace fhash::dedup {

struct ChunkTotals {
    Chunking chunking;
    std::uint64_t chunks = 0;
    std::uint64_t unique_chunks = 0;
    std::uint64_t unique_bytes = 0;
    std::uint64_t duplicate_bytes = 0;
    /// In chunks of nothing but zeros, holes included, and how many of those bytes are duplicates.
    std::uint64_t zero_bytes = 0;
    std::uint64_t duplicate_zero_bytes = 0;
    /// Of the other duplicate bytes, those whose extents are shared already.
    std::uint64_t shared_bytes = 0;
    std::uint64_t reclaimable_bytes = 0;
    /// For each file of the inventory, its bytes in chunks that came before, zeros aside.
    std::vector<std::uint64_t> repeated_by_file;
};

/// `memory` is for the indexes together. `matches`, unless null, gets each chunk that is stored
/// apart from its kept copy, and each that stores zeros.
std::vector<ChunkTotals> scan_chunks(Inventory& inventory, Cache& cache,
                                     std::span<const Chunking> chunkings, Scratch& scratch,
                                     std::uint64_t memory, DuplicateRuns* matches);

}  // namespace fhash::dedup
