#pragma once

#include "entry/rules.hpp"
#include "entry/source.hpp"
#include "parity/encoder.hpp"
#include "parity/store.hpp"
#include "pipeline/executor.hpp"

namespace fhash {

/// Whether a recorded file is to have parity. A log is not: it changes all the time.
bool gets_parity(const Entry& entry, const Rules& rules);
parity::Label parity_label(const Checksums& checksums, ParityShare share);
/// Of the manifest in the file at `path`. A sink sees it too.
parity::Store::OfManifest identify_manifest(ReadContext& context, const std::string& path,
                                            ParityShare share,
                                            std::shared_ptr<WindowSink> sink = nullptr);

/// Keeps a manifest's parity in step with its entries. Hold the manifest's lock.
class ParityKeeper {
public:
    /// With no share, it can only remove the parity.
    ParityKeeper(Executor& executor, const std::string& manifest, ParityShare share,
                 bool audit = false);

    parity::Store& store() { return store_; }

    // These three are safe from any thread.
    bool has(const Checksums& content) { return store_.has(parity_label(content, share_)); }
    void attach(ReadRequest& request);
    /// Keeps the parity that was made while the file was read, unless there is some already.
    void on_read(Ticket& read);

    /// Reads the files, which are found ones, for their parity alone. It `replaces` what they have.
    /// Returns those that do not verify, and so get none.
    Entries make_for(Entries files, bool replaces);
    /// Before the manifest that is in `file` takes its place: makes what its entries lack, and its
    /// own parity, and makes all durable.
    void complete(const std::string& file, const std::string& root);
    /// Only the parity of the manifest itself.
    void cover(const std::string& file);
    /// Once that manifest is in place at `path`.
    void reclaim(const std::string& path);
    /// The same, but the parity of every file stays.
    void reclaim_manifests() const {
        if (share_) store_.remove_other_manifests(current_);
    }

private:
    Executor& executor_;
    ParityShare share_;
    parity::Store store_;
    parity::MemoryBudget budget_;
    std::string current_;
};

}  // namespace fhash
