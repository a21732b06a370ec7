#pragma once

#include <functional>

#include "dedup/file_list.hpp"
#include "dedup/footprint.hpp"
#include "fs/sorter.hpp"

namespace fhash::dedup {

struct Copy {
    std::size_t file = 0;  // in the inventory
    Footprint footprint;
    /// As in File.
    bool is_protected = false;
    /// btrfs shares such a file only with its like.
    bool is_nocow = false;
};

struct Group {
    Sha256 digest{};
    std::uint64_t size = 0;
    /// Two or more, in the inventory's order.
    std::vector<Copy> copies;
    std::uint64_t reclaimable_bytes = 0;

    std::uint64_t duplicate_bytes() const { return size * (copies.size() - 1); }
};

/// The copy whose storage the others are to share: a protected one if there is any, and among
/// equals the first of those that have least to free.
const Copy& copy_to_keep(const std::vector<Copy>& copies);
std::uint64_t reclaimable_bytes_of(const std::vector<Copy>& copies);

struct GroupTotals {
    std::uint64_t groups = 0;
    std::uint64_t duplicates = 0;
    std::uint64_t duplicate_bytes = 0;
    std::uint64_t reclaimable_bytes = 0;
    /// The duplicate bytes that are holes or already shared.
    std::uint64_t saved_bytes = 0;
};

/// Any number of groups in bounded memory.
class Groups {
public:
    explicit Groups(std::uint64_t memory) : heads_(memory / 4 * 3), copies_(memory / 8) {}

    void add(const Group& group);
    const GroupTotals& totals() const { return totals_; }
    /// Largest saving first.
    void for_each(const std::function<void(const Group&)>& visit) const;

private:
    struct Head {
        std::uint64_t reclaimable_bytes;
        std::uint64_t size;
        std::size_t first_file;
        std::size_t count;
        std::uint64_t offset;  // of the copies
        Sha256 digest;

        bool operator<(const Head& other) const;
    };

    mutable Sorter<Head> heads_;
    ByteSpool copies_;
    GroupTotals totals_;
};

}  // namespace fhash::dedup
