#pragma once

#include "record/sum.hpp"

namespace fhash {

/// Hashes `bag`/data/ and writes the tag files of a BagIt bag around it. `bag_info` holds
/// KEY=VALUE. Throws a Failure, with nothing written, unless the whole payload can be recorded.
///
/// Of a bag that is already there, it keeps the algorithms, the fields of bag-info.txt and the
/// other tag files, and warns of each file that is gone. A bag has no mtimes, so a file that has
/// changed could be damaged, and is refused.
SumTotals make_bag(Executor& executor, const std::string& bag, const AlgorithmList& algorithms,
                   const std::vector<std::string>& bag_info);

}  // namespace fhash
