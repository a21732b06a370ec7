#pragma once

#include <set>

#include "dedup/inventory.hpp"

namespace fhash::dedup {

/// What the symbolic links in the scan lead to. To move that would leave them dangling, or empty.
class LinkTargets {
public:
    using IsKept = std::function<bool(const std::string& printed, const std::string& real)>;

    /// Walks the operands once more, since the search for files passes over links.
    void find(Executor& executor, const FileSet& selection, const IsKept& is_kept_link);

    /// Whether a link leads to it, or to a folder above it other than `named` and those above that.
    bool contains(std::string_view real, std::string_view named) const;
    /// Whether it is, or lies in, what a link that --keep names leads to.
    bool is_kept(std::string_view real) const;

private:
    // Real paths.
    std::set<std::string, std::less<>> targets_;
    std::set<std::string, std::less<>> kept_;
};

}  // namespace fhash::dedup
