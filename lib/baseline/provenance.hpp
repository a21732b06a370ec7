#pragma once

#include "debian/package_versions.hpp"
#include "text/json_fields.hpp"
#include "text/json_object.hpp"

namespace fhash {

/// On whose word a generation was accepted, and what it changed beside entries.
struct Provenance {
    /// Words that fhash-history(5) lists.
    std::vector<std::string> by;
    /// When the check began after which all changes were accepted.
    std::optional<Timestamp> since;
    std::vector<PackageChange> packages;
    /// In words.
    std::vector<std::string> scope;
    // Known of one that was read.
    std::uint64_t generation = 0;
    Timestamp time;

    /// From the first line of a file of the history.
    static Provenance read(const JsonFields& line);
    JsonObject json() const;
    /// For people, each short enough for the system log.
    std::vector<std::string> lines() const;
};

}  // namespace fhash
