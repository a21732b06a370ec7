#pragma once

#include <map>

#include "compare/verdict.hpp"
#include "entry/scope.hpp"

namespace fhash {

/// Counts files for each operand of a manifest, to tell a disk that is not mounted from files that
/// were deleted.
class MountGuard {
public:
    explicit MountGuard(const Scope& scope) : scope_(scope) {}

    /// Every verdict that is not ok.
    void add(const Verdict& verdict);
    /// Only then is there a need to call add_recorded() for every entry of the manifest.
    bool has_losses() const { return has_losses_; }
    void add_recorded(const Entry& entry) { count(entry, &Counts::recorded); }

    /// Throws if the root, or a folder that was an operand, has lost all but a stray file or two.
    void expect_mounted(const std::string& root) const;

private:
    struct Counts {
        std::uint64_t recorded = 0;
        std::uint64_t arrived = 0;
        std::uint64_t left = 0;
        std::uint64_t lost = 0;  // of those that left, the ones that are nowhere
    };

    void count(const Entry& entry, std::uint64_t Counts::*which);

    const Scope& scope_;
    std::map<std::string, Counts, std::less<>> folders_;
    bool has_losses_ = false;
};

}  // namespace fhash
