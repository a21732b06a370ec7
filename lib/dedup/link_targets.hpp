#pragma once

#include <set>

#include "dedup/inventory.hpp"

namespace fhash::dedup {

/// What the symbolic links that --keep names lead to. To move that would leave them dangling.
class LinkTargets {
public:
    using IsKept = std::function<bool(const std::string& printed, const std::string& real)>;

    /// Walks the operands once more, since the search for files passes over links.
    void find(Executor& executor, const FileSet& selection, const IsKept& is_kept);
    /// Whether it is one of them, or lies in one.
    bool holds(std::string_view real) const;

private:
    std::set<std::string, std::less<>> targets_;  // real paths
};

}  // namespace fhash::dedup
