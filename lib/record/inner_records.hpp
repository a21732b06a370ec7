// A manifest, bag or MHL inside what is first recorded knows more than the files do.
#pragma once

#include "compare/comparison.hpp"
#include "source/inner_record.hpp"

namespace fhash {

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

/// The same for the new files of a scan: the records among them, and those in the folders above.
void heed_records_of_new_files(Executor& executor, const std::string& root,
                               const Comparison& comparison, const AlgorithmList& algorithms,
                               bool is_signed, KnownDamage& damage, const KnownContent& known = {});

}  // namespace fhash
