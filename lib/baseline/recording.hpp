#pragma once

#include "baseline/journal.hpp"
#include "baseline/parity_keeper.hpp"
#include "walk/own_files.hpp"

namespace fhash {

/// What sum and update make of each file that they read, beside its entry: a line in the journal,
/// and parity. Either may be off. Hold the output's lock.
class Recording {
public:
    /// Each also leaves what it writes out of the walk.
    void keep_journal(const std::string& output, const AlgorithmList& algorithms, bool is_signed,
                      OwnFiles& own_files, const Notify& notify);
    void keep_parity(Executor& executor, const std::string& manifest, ParityShare share,
                     OwnFiles& own_files);

    // These are safe from any thread.
    bool may_recall() const { return journal_ && journal_->has_earlier_run(); }
    /// For a file that has been examined: its content, if an interrupted run has finished it.
    Checksums recall(const Entry& found) const {
        return journal_ && !found.grows ? journal_->recall(found) : Checksums();
    }
    /// The file has to be read, though it has not changed.
    bool lacks_parity(const Entry& recorded) const {
        return makes_parity_ && recorded.size != 0U && !parity_->has(recorded.checksums);
    }
    void attach(ReadRequest& request) const;
    void on_read(Ticket& read) const;

    /// The manifest has been written to `file`, and is about to take its place.
    void complete(const std::string& file, const std::string& root) const;
    /// Whose parity is freed, if it is no longer needed.
    enum class Reclaim { nothing, manifests, all };
    /// It is in its place.
    void finish(const std::string& manifest, Reclaim reclaim) const;

private:
    std::unique_ptr<Journal> journal_;
    std::unique_ptr<ParityKeeper> parity_;
    bool makes_parity_ = false;
};

}  // namespace fhash
