// Files with equal content: grouped by size, screened by samples, confirmed by SHA-256.
#pragma once

#include "dedup/cache.hpp"
#include "dedup/groups.hpp"
#include "dedup/inventory.hpp"

namespace fhash::dedup {

/// `bytes_to_read` is set once that is known, for a progress bar.
void find_equal_files(Inventory& inventory, Cache& cache, std::uint64_t memory, Groups& groups,
                      std::atomic<std::uint64_t>& bytes_to_read);

}  // namespace fhash::dedup
