#pragma once

#include "baseline/journal.hpp"
#include "baseline/parity_keeper.hpp"
#include "compare/comparison.hpp"
#include "entry/content.hpp"
#include "sign/destination.hpp"

namespace fhash {

/// What sum and update make of each file that they read, beside its entry: a line in the journal,
/// and parity. Either may be off. Hold the output's lock.
class Recording final : public ReadConsumer {
public:
    void keep_journal(const BaselineFolder& folder, const AlgorithmList& algorithms, bool is_signed,
                      const Notify& notify);
    void keep_parity(Executor& executor, const BaselineFolder& folder, ParityShare share);
    /// What is known to be damaged gets no parity, and is read whatever the journal says. `damage`
    /// may be null.
    void heed(const KnownDamage* damage) { damage_ = damage; }

    /// For look_up(), beside the journal. `known` may be empty.
    void take_as_read(KnownContent known, const AlgorithmList& algorithms) {
        known_ = std::move(known);
        algorithms_ = algorithms;
    }

    const KnownContent& known_content() const { return known_; }

    /// For a dry run: only lacks_parity() is to work.
    void foresee_parity(Executor& executor, const BaselineFolder& folder, ParityShare share);

    // These are safe from any thread.
    bool knows_some() const { return known_ || (journal_ && journal_->has_earlier_run()); }
    /// For a file that has been examined: its content, if a copy has just proved it or an
    /// interrupted run has finished it.
    Checksums look_up(const Entry& found) const {
        if (known_) return checksums_by(algorithms_, known_(found));
        return journal_ && !found.grows && !is_damaged(found) ? journal_->look_up(found)
                                                              : Checksums();
    }
    /// The file has to be read, though it has not changed.
    bool lacks_parity(const Entry& recorded) const {
        return wants_parity_ && recorded.size != 0U && !parity_->has(recorded.checksums);
    }
    void attach(const Entry& file, ReadRequest& request) const override;
    void on_read(Ticket& read) const override;

    /// Whose parity is freed, if it is no longer needed.
    enum class Reclaim { nothing, manifests, all };
    /// Puts what has been written in its place, once the parity that it needs is durable. The old
    /// version must have been closed.
    /// What the new manifest has `settled` is forgotten only once that is in place.
    void commit(Destination& destination, const std::string& root, Reclaim reclaim,
                DamageRecord* settled = nullptr) const;
    /// In place of that, if the manifest at `path` stays as it is.
    void keep(const std::string& path, const std::string& root) const;
    /// After either.
    void finish() const;

private:
    bool is_damaged(const Entry& file) const {
        return damage_ != nullptr && damage_->concerns(file.path);
    }
    KnownContent known_;
    AlgorithmList algorithms_;
    std::unique_ptr<Journal> journal_;
    std::optional<BaselineFolder> journal_folder_;
    std::unique_ptr<ParityKeeper> parity_;
    const KnownDamage* damage_ = nullptr;
    bool wants_parity_ = false;
    bool makes_parity_ = false;
};

}  // namespace fhash
