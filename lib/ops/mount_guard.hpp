#pragma once

#include <map>
#include <string>

#include "entry/entry.hpp"
#include "manifest/header.hpp"

namespace fhash {

/// Counts files for each operand of a manifest, to tell a disk that is not mounted from files that
/// were deleted.
class MountGuard {
public:
    explicit MountGuard(const Scope& scope) : scope_(scope) {}

    void add_recorded(const Entry& entry) { add(entry, &Counts::recorded); }
    void add_found(const Entry& entry) { add(entry, &Counts::found); }
    void add_lost(const Entry& entry) { add(entry, &Counts::lost); }

    /// Throws if the root, or a folder that was an operand, has lost all but a stray file or two.
    void expect_mounted(const std::string& root) const;

private:
    struct Counts {
        std::uint64_t recorded = 0;
        std::uint64_t found = 0;
        std::uint64_t lost = 0;
    };

    void add(const Entry& entry, std::uint64_t Counts::*which);

    const Scope& scope_;
    std::map<std::string, Counts, std::less<>> folders_;
};

}  // namespace fhash
