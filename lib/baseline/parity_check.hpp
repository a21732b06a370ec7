#pragma once

#include "baseline/manifest_check.hpp"
#include "baseline/parity_keeper.hpp"

namespace fhash {

/// Holds a manifest's parity against its checks, and damaged files against their parity.
class ParityCheck {
public:
    /// `check` must outlive this.
    ParityCheck(Executor& executor, const ManifestCheck& check, parity::Store& store)
        : executor_(executor), check_(check), store_(store) {}

    /// Opens the manifest's store, if it has one that can be used. Says why not.
    static std::unique_ptr<parity::Store> open_store(ReadContext& context,
                                                     const ManifestCheck& check);

    /// For a file that is well: the verdict on its parity, unless that is too. Safe from any
    /// thread.
    std::shared_ptr<const Verdict> judge_parity_of(const Entry& recorded, const Entry& found) const;
    /// For one that is not: adds where it is damaged, and whether that can be repaired.
    void diagnose(Verdict& verdict) const;
    /// Verdicts on the folder as a whole, so that nothing can hide in it, and on the parity of the
    /// manifest itself.
    std::vector<Verdict> audit() const;

private:
    Verdict verdict_on(const std::string& name, Status status,
                       std::optional<Entry> owner = std::nullopt) const;

    Executor& executor_;
    const ManifestCheck& check_;
    parity::Store& store_;
};

/// A file that could be opened but not read, as the disk has failed there.
bool has_bad_sectors(const Verdict& verdict);

}  // namespace fhash
