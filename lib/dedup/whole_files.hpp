// Files with equal content: grouped by size, screened by samples, confirmed by SHA-256.
#pragma once

#include "dedup/cache.hpp"
#include "dedup/groups.hpp"
#include "dedup/inventory.hpp"

namespace fhash::dedup {

void find_equal_files(Inventory& inventory, Cache& cache, std::uint64_t memory, Groups& groups);

}  // namespace fhash::dedup
