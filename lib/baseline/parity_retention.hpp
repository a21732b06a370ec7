#pragma once

#include "baseline/baseline.hpp"
#include "parity/store.hpp"

namespace fhash {

/// Whether a recorded file is to have parity. A log is not: it changes all the time.
bool gets_parity(const Entry& entry, const Rules& rules);
parity::Label parity_label(const Checksums& checksums, ParityShare share);

/// Marks all the parity that a baseline needs: that of its entries and its history, of what is
/// known to have rotted, and of each file's previous content. An edit may have been damage, so that
/// stays until the file changes again or is accepted by name. False if some of it cannot be told.
bool mark_needed_parity(Baseline& baseline, parity::Store& store);

}  // namespace fhash
