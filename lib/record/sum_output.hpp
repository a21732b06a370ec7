#pragma once

#include "baseline/baseline.hpp"
#include "record/recording.hpp"

namespace fhash {

/// One file that `sum` writes. Over a manifest of the same tree, the sum is an update that reads
/// everything: what it has found is held against the old records before it takes their place.
class SumOutput {
public:
    /// `root` is "" unless a manifest of a tree is to be written. Throws if the file holds a
    /// manifest that this would lose.
    SumOutput(Executor& executor, Destination& destination, const AlgorithmList& algorithms,
              std::string root);

    Destination& destination() const { return destination_; }
    const BaselineFolder& folder() const { return folder_; }
    /// Those of the manifest that is being replaced, by which its damage is known, and any new
    /// ones.
    const AlgorithmList& algorithms() const { return algorithms_; }
    /// Of the manifest that is being replaced.
    ParityShare old_parity() const { return old_ ? old_->header().parity : ParityShare(); }
    /// Null unless it is a manifest in a file.
    const KnownDamage* damage() const { return damage_ != nullptr ? &damage_->known() : nullptr; }

    /// `found` is the header of the manifest that has been written, and `inner` has the paths of
    /// its inner records. Returns how many files are corrupt or held, and so not recorded as found.
    std::uint64_t commit(const std::optional<Header>& found, const std::vector<std::string>& inner,
                         const Recording& recording);

private:
    void open_old();
    bool is_free_to_replace() const;
    void expect_no_loss(const Verdict& verdict, const Scope& scope) const;
    std::uint64_t reconcile(Header header);

    Executor& executor_;
    Destination& destination_;
    AlgorithmList algorithms_;
    std::string root_;
    BaselineFolder folder_;
    std::unique_ptr<Baseline> old_;
    std::optional<DamageRecord> orphaned_damage_;  // of a manifest that has been removed
    DamageRecord* damage_ = nullptr;
};

}  // namespace fhash
