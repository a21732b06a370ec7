// Mending what the repair of the files goes by.
#pragma once

#include "repair/copies.hpp"
#include "repair/damaged_folder.hpp"

namespace fhash::repair {

struct RepairedManifest {
    /// On the manifest and its signature, if they were damaged or lost.
    std::vector<Verdict> verdicts;
    /// Its size and SHA-256, if it has been rebuilt.
    std::optional<Entry> content;
    /// In a dry run that has verdicts: what the real one would go on to read.
    std::shared_ptr<Input> stand_in;
};

/// From its parity, or from the copies. What cannot be mended is left for its reader to report.
RepairedManifest repair_manifest(Executor& executor, const RepairRequest& request,
                                 const Copies& copies, DamagedFolder& damaged_folder);

/// Gives the verdicts on the damaged and missing files of the history, with Damage::is_repairable
/// for those that it has mended. `parity` may be null.
std::vector<Verdict> repair_history(const TreeCheck& check, const Copies& copies,
                                    const parity::Store* parity, DamagedFolder& damaged_folder,
                                    bool dry_run);

/// Gives `entry` the mode of the file at `path`, and its owner if we may.
void take_permissions(Entry& entry, const std::string& path);

}  // namespace fhash::repair
