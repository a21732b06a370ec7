#pragma once

#include "baseline/baseline.hpp"

namespace fhash {

/// Gives a manifest's history, oldest first. If `path` is not "", only the records of the files
/// that are or ever were at or below it, under whatever name.
void log_history(const Baseline& baseline, const std::string& path,
                 const std::function<void(const Provenance&)>& take_provenance,
                 const std::function<void(const HistoryRecord&)>& take);

}  // namespace fhash
