#pragma once

#include "baseline/parity_check.hpp"
#include "repair/verdict_spool.hpp"

namespace fhash::repair {

/// Makes damaged or missing parity anew, from what verifies.
class ParityRepair {
public:
    /// Takes a finding, and whether it has been mended.
    using Report = std::function<void(Verdict, bool is_repaired)>;

    ParityRepair(const TreeCheck& check, bool dry_run);

    const parity::Store& store() { return keeper_.store(); }
    const ParityCheck& judge() const { return judge_; }

    /// A verdict on the parity of a file.
    void add(const Verdict& finding) { of_files_.add(finding); }
    /// Looks at that of a file which has just been mended.
    void check_mended(const Verdict& verdict);
    /// Looks at that of the manifest and its history, and at the folder. Call it before anything
    /// changes. `manifest` is as for ParityCheck::audit().
    void audit(const Entry* manifest);

    void repair_files(const Report& report);
    /// Call it only if no damage is left. It frees nothing: an older manifest may have been put
    /// back.
    void repair_rest(const Report& report);

private:
    void remake(std::vector<Verdict> findings, const Report& report);

    const TreeCheck& check_;
    bool dry_run_;
    ParityKeeper keeper_;
    ParityCheck judge_;
    VerdictSpool of_files_;
    std::vector<Verdict> rest_;
};

}  // namespace fhash::repair
