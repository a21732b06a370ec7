#pragma once

#include "parity/store.hpp"
#include "repair/damaged_folder.hpp"
#include "repair/linked_names.hpp"

namespace fhash::repair {

/// Gathers for each damaged file its names, copies and parity, and has it mended.
class ContentRepair {
public:
    /// `parity` may be null.
    ContentRepair(const RepairRequest& request, const TreeCheck& check, Copies& copies,
                  DamagedFolder& damaged_folder, const parity::Store* parity);

    /// A name that is not recorded is never written here.
    bool is_off_limits(const Location& name) const { return lies_in_any(name, off_limits_); }
    /// Call once, with all that mend() will get.
    void find_sources(const VerdictSpool& damaged, EntrySource& records);
    /// Makes the verdict's file what `recorded` says, or warns.
    Damage mend(const Verdict& verdict, const Entry& recorded);

private:
    struct Outcome {
        EntrySpool::Handle wanted;  // with the place_key() for its path
        Damage damage;
    };

    FileRepair job_for(const Verdict& verdict, const Entry& recorded,
                       const std::vector<Location>& names);
    Damage rebuild(const Verdict& verdict, const Entry& recorded,
                   const std::vector<Location>& names);
    std::uint64_t content_key(const Entry& recorded) const;
    std::string shortfall_of(const FileRepair& job) const;
    void warn(const Location& place, const std::string& text) const;

    const RepairRequest& request_;
    const TreeCheck& check_;
    Copies& copies_;
    DamagedFolder& damaged_folder_;
    const parity::Store* parity_;
    std::vector<std::string> off_limits_;
    LinkedNames names_;
    std::optional<LinksInCopies> links_;
    EntrySpool wanted_{mib};
    std::unordered_map<std::uint64_t, Outcome> outcomes_;
    std::unordered_set<std::uint64_t> mended_;  // the contents, in a dry run
};

}  // namespace fhash::repair
