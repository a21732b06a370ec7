#pragma once

#include "dedup/groups.hpp"
#include "dedup/inventory.hpp"

namespace fhash::dedup {

/// Puts each group to the test for separate copies, and reports the first pair that fails it.
class GroupSeparation {
public:
    /// `if_unknown` is the severity of a pair of which it cannot be told.
    GroupSeparation(Inventory& inventory, Severity if_unknown)
        : inventory_(inventory), if_unknown_(if_unknown) {}

    /// The files of the group that are separate from each other; the earlier one wins. Files that
    /// are known only from manifests cannot be tested, and all count.
    std::vector<std::size_t> separate_files(const Group& group);

private:
    Inventory& inventory_;
    Severity if_unknown_;
    std::set<Separate> reported_;
};

}  // namespace fhash::dedup
