// Reads from the disk what the planner needs to know. It changes no file.
#pragma once

#include "dedup/inventory.hpp"
#include "dedup/plan.hpp"

namespace fhash::dedup {

void add_volume(VolumeMap& volumes, Inventory& inventory, Resolver& resolver, const File& file);

/// In the group's order. A copy that cannot be examined is reported and left out.
std::vector<LinkFacts> gather_link_facts(Inventory& inventory, Resolver& resolver,
                                         const Group& group);

/// All that speaks against moving `target` because of `source`, other than where they lie.
std::optional<Obstacle> obstacle_to_move(Inventory& inventory, Resolver& resolver,
                                         const File& target, const File& source,
                                         const std::string& destination);

}  // namespace fhash::dedup
