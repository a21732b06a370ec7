#pragma once

#include "baseline/parity_keeper.hpp"
#include "repair/copies.hpp"
#include "repair/file_repair.hpp"
#include "repair/linked_names.hpp"

namespace fhash {

/// Gathers for each damaged file its names, copies and parity, and has it mended.
class ContentRepair {
public:
    /// Throws if a copy is not there.
    ContentRepair(Executor& executor, const RepairRequest& request, const TreeCheck& check,
                  std::string damaged_folder);

    /// Call once, with all that mend() will get.
    void find_sources(const std::deque<Verdict>& damaged);
    /// Makes the verdict's file what `recorded` says, or warns. `parity` may be null.
    Damage mend(const Verdict& verdict, const Entry& recorded, const parity::Store* parity);

private:
    std::string shortfall_of(const FileRepair& job) const;
    void warn(const Location& place, const std::string& text) const;

    Executor& executor_;
    const RepairRequest& request_;
    const TreeCheck& check_;
    std::string damaged_folder_;
    repair::Copies copies_;
    LinkedNames names_;
    std::map<std::string, std::pair<Checksums, Damage>> outcomes_;  // by place_key()
};

bool seems_edited(const Entry& recorded, const Entry& found);

}  // namespace fhash
