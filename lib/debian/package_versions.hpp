// Which packages came, went or changed between two generations.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace fhash {

/// By name, as the files in dpkg's info/ have it.
using PackageVersions = std::map<std::string, std::string>;

struct PackageChange {
    /// installed, upgraded, downgraded, reinstalled or removed; changed, if the old version is not
    /// known.
    std::string action;
    std::string name;
    /// Either may be "".
    std::string before;
    std::string after;

    /// "upgraded sudo 1.9.13-1 to 1.9.13-2"
    std::string text() const;
};

/// As deb-version(7) orders them.
int compare_versions(std::string_view a, std::string_view b);

/// Learns from the records that an update replaces which packages it takes in.
class PackageTracker {
public:
    void note_rewritten(std::string_view path, bool is_new);
    void note_left(std::string_view path);
    /// Brings `recorded` in line with the new records. If it is empty, no old version is known.
    std::vector<PackageChange> apply(PackageVersions& recorded,
                                     const PackageVersions& installed) const;

private:
    std::map<std::string, bool> rewritten_;  // by package: whether its list is new
    bool has_status_ = true;
};

}  // namespace fhash
