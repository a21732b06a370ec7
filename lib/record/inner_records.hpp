// A manifest, bag or MHL inside what is first recorded knows more than the files do.
#pragma once

#include "compare/comparison.hpp"

namespace fhash {

/// Whether the file, which lies below `root`, is a manifest, a bag's declaration, an MHL file or
/// the chain of a history. It opens only files that are named so. Safe from any thread.
bool is_inner_record(const std::string& root, const Entry& file);

/// Checks the trees of the inner records at `paths`, and gives what they show to be corrupt or
/// would hold. Those are rows for a manifest of `root` with `algorithms`.
void check_inner_records(Executor& executor, const std::string& root,
                         const std::vector<std::string>& paths, const AlgorithmList& algorithms,
                         const std::function<void(KnownDamage::Row)>& take,
                         const KnownContent& known = {});

/// The same into `damage`. Nothing vouches for them, so they only hold what `is_signed`.
void heed_inner_records(Executor& executor, const std::string& root,
                        const std::vector<std::string>& paths, const AlgorithmList& algorithms,
                        bool is_signed, KnownDamage& damage, const KnownContent& known = {});

/// Those among the new files of a scan.
std::vector<std::string> new_inner_records(const std::string& root, const Comparison& comparison);

}  // namespace fhash
