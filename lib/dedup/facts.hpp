// Reads from the disk what the planner needs to know. It changes no file.
#pragma once

#include "dedup/plan.hpp"

namespace fhash::dedup {

/// Covers every file that has not failed.
VolumeMap gather_volumes(Inventory& inventory);
/// Covers only the groups' files, so that no other file is opened.
VolumeMap gather_volumes(Inventory& inventory, std::span<const Group> groups);

/// In the group's order. A copy that cannot be examined is reported and left out.
std::vector<LinkFacts> gather_link_facts(Inventory& inventory, Resolver& resolver,
                                         const Group& group);

}  // namespace fhash::dedup
