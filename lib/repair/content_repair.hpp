#pragma once

#include "baseline/parity_keeper.hpp"
#include "repair/copies.hpp"
#include "repair/file_repair.hpp"
#include "repair/linked_names.hpp"

namespace fhash {

/// Gathers for each damaged file its names, copies and parity, and has it mended.
class ContentRepair {
public:
    /// Throws if a copy is not there. `rot` may be filled in until find_sources().
    ContentRepair(Executor& executor, const RepairRequest& request, const ManifestCheck& check,
                  const KnownRot& rot, std::string damaged_folder);

    /// Call once, with all that mend() will get.
    void find_sources(const std::deque<Verdict>& damaged);
    /// Makes the verdict's file what `recorded` says, or warns. `parity` may be null.
    Damage mend(const Verdict& verdict, Entry recorded, const parity::Store* parity);
    /// Whether the scrub knows better than the manifest what this file should hold.
    bool is_overruled(const Entry& recorded) const { return overruled_.contains(recorded.path); }

private:
    std::string objection_to_memory(const Entry& recorded, const Entry* found) const;
    std::string shortfall_of(const FileRepair& job) const;
    void warn(const Location& place, const std::string& text) const;

    Executor& executor_;
    const RepairRequest& request_;
    const ManifestCheck& check_;
    const KnownRot& rot_;
    std::string damaged_folder_;
    repair::Copies copies_;
    std::set<std::string> overruled_;
    LinkedNames names_;
    std::map<std::string, std::pair<Checksums, Damage>> outcomes_;  // by place_key()
};

bool seems_edited(const Entry& recorded, const Entry& found);

}  // namespace fhash
