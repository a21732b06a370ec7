// The two passes over the content. Each leaves what it has learnt, and any failure, in the jobs.
#pragma once

#include "copy/job.hpp"

namespace fhash::copy {

/// Reads each file once: for its digests, and for a draft in each target that lacks it.
void write_drafts(Executor& executor, Jobs& jobs, const Targets& targets,
                  const AlgorithmList& algorithms);

/// Reads the drafts, once they are synced, and the files that were there already. `disk` bypasses
/// the cache.
void read_back(ReadContext& disk, Jobs& jobs, const Targets& targets);

}  // namespace fhash::copy
