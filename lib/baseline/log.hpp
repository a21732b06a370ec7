#pragma once

#include "baseline/history.hpp"

namespace fhash {

/// Gives a manifest's history, oldest first. If `path` is not "", only the records of the files
/// that are or ever were at or below it, under whatever name.
void log_history(const std::string& manifest, const std::string& path, const Notify& notify,
                 const std::function<void(const HistoryRecord&)>& take);

}  // namespace fhash
