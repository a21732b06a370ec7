// Files with equal content: grouped by size, screened by samples, confirmed by SHA-256.
#pragma once

#include "base/digest.hpp"
#include "dedup/footprint.hpp"
#include "dedup/inventory.hpp"

namespace fhash::dedup {

struct Copy {
    std::size_t file = 0;  // in the inventory
    Footprint footprint;
};

struct Group {
    Digest digest;
    std::uint64_t size = 0;
    /// Two or more, in the inventory's order.
    std::vector<Copy> copies;
    std::uint64_t reclaimable_bytes = 0;

    std::uint64_t duplicate_bytes() const { return size * (copies.size() - 1); }
};

/// The copy whose storage the others are to share: the first of those that have least to free.
const Copy& copy_to_keep(const std::vector<Copy>& copies);

/// Largest saving first. `bytes_to_read` is set once that is known, for a progress bar.
std::vector<Group> find_equal_files(Inventory& inventory,
                                    std::atomic<std::uint64_t>& bytes_to_read);

}  // namespace fhash::dedup
