// Carries out a plan. Files may have changed since it was made, so each step checks them again.
#pragma once

#include "dedup/inventory.hpp"
#include "dedup/plan.hpp"

namespace fhash::dedup {

/// Consumes the plan's steps, marks each planned action as done or failed, and reports failures.
/// Returns how much the file systems' free space grew.
std::uint64_t apply_plan(Plan& plan, Inventory& inventory);

}  // namespace fhash::dedup
