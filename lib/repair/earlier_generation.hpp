#pragma once

#include <unordered_map>

#include "baseline/tree_check.hpp"
#include "entry/entry_spool.hpp"

namespace fhash::repair {

/// The records of an earlier generation, under the names that their files have been given since.
class EarlierGeneration final : public EntrySource {
public:
    /// Throws if the history cannot give them, or a signature does not vouch for that part of it.
    EarlierGeneration(const TreeCheck& check, std::uint64_t generation);

    /// Holds the tree against them. What differs may be an edit that was recorded since, so the
    /// damage record learns nothing of it.
    void compare(Comparison::Options options, Tally& findings);

    /// Those that the check selects.
    Entries next_batch() override;
    void scan_records(const std::function<void(const Entry&)>& visit) override;

    /// The latest record of the verdict's file, if that has other content than the verdict's.
    std::optional<Entry> superseding(const Verdict& verdict) const;

private:
    const TreeCheck& check_;
    EntrySpool entries_{mib};
    std::deque<EntrySpool::Handle> records_;
    std::size_t taken_ = 0;
    /// The latest records that the history has changed since, by the key of their path.
    std::unordered_map<std::uint64_t, EntrySpool::Handle> later_;
};

}  // namespace fhash::repair
