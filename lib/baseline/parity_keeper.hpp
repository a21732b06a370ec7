#pragma once

#include "baseline/parity_retention.hpp"
#include "entry/rules.hpp"
#include "entry/source.hpp"
#include "parity/encoder.hpp"
#include "parity/store.hpp"
#include "pipeline/executor.hpp"

namespace fhash {

/// Of the manifest in the file at `path`. A sink sees it too.
parity::Store::OfManifest identify_manifest(ReadContext& context, const std::string& path,
                                            ParityShare share,
                                            std::shared_ptr<WindowSink> sink = nullptr);

/// Keeps a manifest's parity in step with its entries. Hold the manifest's lock.
class ParityKeeper {
public:
    /// With no share, it can only remove the parity.
    ParityKeeper(Executor& executor, BaselineFolder folder, ParityShare share, bool audit = false);

    parity::Store& store() { return store_; }
    /// Before anything is added.
    void create();

    // These three are safe from any thread.
    bool has(const Checksums& content, std::optional<std::uint64_t> size = {}) {
        return store_.has(parity_label(content, share_), size.value_or(0));
    }
    void attach(ReadRequest& request);
    /// Keeps the parity that was made while the file was read, unless there is some already.
    void on_read(Ticket& read);

    /// Reads the files, which are found ones, for their parity alone. It `replaces` what they have.
    /// Returns those that do not verify, and so get none.
    Entries make_for(Entries files, bool replaces);
    /// Before the manifest that is in `file` takes its place: makes what its entries and its
    /// history lack, and its own parity, and makes all durable.
    void complete(const std::string& file, const std::string& root);
    /// Only the parity of the manifest itself.
    void cover(const std::string& file);
    /// Once that manifest is in place: frees what it does not need. But nothing while a draft waits
    /// for a signature, as any of its generations may come back signed.
    void reclaim();
    /// The same, but the parity of every file stays.
    void reclaim_manifests() const;

private:
    bool awaits_signature() const;
    Executor& executor_;
    BaselineFolder folder_;
    ParityShare share_;
    parity::Store store_;
    parity::MemoryBudget budget_;
    std::string current_;
};

}  // namespace fhash
