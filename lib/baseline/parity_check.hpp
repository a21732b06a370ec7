#pragma once

#include "baseline/parity_keeper.hpp"
#include "baseline/tree_check.hpp"

namespace fhash {

/// Holds a manifest's parity against its checks, and damaged files against their parity.
class ParityCheck final : public ParityJudge {
public:
    /// `check` must outlive this.
    ParityCheck(const TreeCheck& check, parity::Store& store)
        : check_(check), header_(check.baseline.header()), store_(store) {}

    /// Opens the baseline's store, if it has one that can be used. Says why not.
    static std::unique_ptr<parity::Store> open_store(const Baseline& baseline);

    std::shared_ptr<const Verdict> judge_parity_of(const Entry& recorded,
                                                   const Entry& found) const override;
    void diagnose(Verdict& verdict) const override;
    /// Verdicts on the folder as a whole, so that nothing can hide in it, and on the parity of the
    /// manifest and its history. A dry run that has rebuilt the manifest gives its size and
    /// SHA-256.
    std::vector<Verdict> audit(const Entry* rebuilt = nullptr) const;
    /// As judge_parity_of(), for a file that is to have parity whatever the rules say.
    std::shared_ptr<const Verdict> judge_record(const Entry& recorded, const Entry& found) const;

private:
    Verdict verdict_on(const std::string& name, Status status,
                       std::optional<Entry> owner = std::nullopt) const;

    const TreeCheck& check_;
    const Header& header_;
    parity::Store& store_;
};

/// A file that could be opened but not read, as the disk has failed there.
bool has_bad_sectors(const Verdict& verdict);
/// Whether repair mends the file without being asked to: it has rotted, or has bad sectors and no
/// sign of an edit.
bool is_proven_damage(const Verdict& verdict);

}  // namespace fhash
