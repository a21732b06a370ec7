// Which copies --apply move takes, and which it leaves and why. It changes no file.
#pragma once

#include "dedup/inventory.hpp"
#include "dedup/plan.hpp"

namespace fhash::dedup {

/// Returns the disk space of the copies that are left, though they are not the one that stays.
std::uint64_t plan_moves(Inventory& inventory, const Groups& groups, const std::string& destination,
                         Planner& planner);

/// Two files of the inventory.
struct SavedMove {
    std::size_t file;
    std::size_t keeper;
};

/// The same checks, for a saved plan, which has chosen the copies that stay.
void plan_saved_moves(Inventory& inventory, std::span<const SavedMove> moves,
                      const std::string& destination, Planner& planner);

}  // namespace fhash::dedup
