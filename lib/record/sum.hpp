#pragma once

#include <deque>

#include "entry/entry_writer.hpp"
#include "entry/scope.hpp"
#include "entry/share.hpp"
#include "entry/source.hpp"
#include "pipeline/executor.hpp"
#include "sign/destination.hpp"

namespace fhash {

struct SumRequest {
    std::vector<std::string> operands;  // "-" is standard input
    AlgorithmList algorithms{sha256()};
    Format format = Format::gnu;
    bool nul_terminated = false;
    WalkOptions walk;
    bool xattrs = false;
    Rules rules;
    /// If not "", the folder that paths are relative to.
    std::string root;
    Shard shard;
    /// Else that of the manifest which is replaced.
    std::optional<ParityShare> parity;
    bool resumes = false;
    /// Optional.
    KnownContent known_content;
};

struct SumTotals {
    std::uint64_t files = 0;
    std::uint64_t bytes = 0;
    std::uint64_t failures = 0;
    /// Corrupt or held, and so not recorded as they are.
    std::uint64_t kept = 0;
};

/// Hashes the operands into the destinations and commits them. There is one for all the algorithms,
/// or one for each. What cannot be read is reported through the context's Notify.
SumTotals sum(Executor& executor, const SumRequest& request, std::deque<Destination>& destinations);

}  // namespace fhash
