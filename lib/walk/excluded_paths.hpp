// --exclude-path: paths to leave out, named as the shell would name them.
#pragma once

#include <set>

#include "base/notice.hpp"
#include "entry/scope.hpp"

namespace fhash {

/// For a walk of operands as the user typed them.
class ExcludedPlaces {
public:
    ExcludedPlaces(const std::vector<std::string>& paths, const std::vector<std::string>& operands);

    bool empty() const { return places_.empty(); }
    /// `place` is an operand, or a path as the walk spells it below one.
    bool holds(const std::string& place) const { return places_.contains(place); }
    /// One for each path that leaves nothing out.
    const std::vector<std::string>& warnings() const { return warnings_; }

private:
    std::set<std::string> places_;
    std::vector<std::string> warnings_;
};

/// For a manifest: turns the scope's excluded paths into patterns or, where those would apply below
/// other operands too, into rules. `root` is a real path.
void record_excluded_paths(Scope& scope, const std::string& root, const Notify& notify);

}  // namespace fhash
