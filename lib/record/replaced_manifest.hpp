#pragma once

#include "baseline/history.hpp"
#include "pipeline/executor.hpp"
#include "text/input.hpp"

namespace fhash {

struct Replacement {
    /// What the new manifest is to say of the history beside it.
    HistoryExtent history;
    std::vector<std::string> warnings;
};

/// For `sum` that is about to replace the file at `path` by the manifest in `fresh`. If the old one
/// is a manifest of the same `root`, puts what would be forgotten into the history.
Replacement record_replacement(Executor& executor, const std::string& path, Input& fresh,
                               const std::string& root);

}  // namespace fhash
