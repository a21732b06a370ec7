#pragma once

#include "compare/unreadable_folders.hpp"
#include "manifest/manifest_reader.hpp"
#include "walk/tree_scan.hpp"

namespace fhash {

/// One path, as the manifest has it and as the tree has it. At least one side is there at first.
struct Pairing : ScanJob {
    std::optional<Entry> recorded;
    /// It lies in a folder that could not be read. `found` then carries that folder's error.
    bool hidden = false;
};

/// Joins a manifest with a scan of its tree. Both are sorted, so this holds one entry of each.
class Merge {
public:
    /// Only paths in `shard`, and in the manifest's own.
    Merge(ManifestReader& manifest, TreeScan& scan, Shard shard = {});

    /// Leaves out the entries up to and including this one.
    void resume_after(const std::string& order_key);
    std::optional<Pairing> next();
    /// In place of next(): just this path, if either side has it. Keys must come in their order.
    std::optional<Pairing> find(const std::string& order_key);

private:
    std::optional<Pairing> next_of_all();
    void start();
    void advance_scan();

    ManifestReader& manifest_;
    TreeScan& scan_;
    Shard shard_;
    std::string resume_after_;
    bool started_ = false;
    std::optional<Entry> recorded_;
    std::optional<Pairing> scanned_;
    UnreadableFolders unreadable_folders_;
};

}  // namespace fhash
