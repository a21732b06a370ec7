#pragma once

#include "entry/entry_writer.hpp"
#include "entry/scope.hpp"
#include "pipeline/read_context.hpp"
#include "sign/destination.hpp"

namespace fhash {

struct SumRequest {
    std::vector<std::string> operands;  // "-" is standard input
    const Algorithm* algorithm = &sha256();
    Format format = Format::gnu;
    bool nul_terminated = false;
    WalkOptions walk;
    bool xattrs = false;
    Shard shard;
};

struct SumTotals {
    std::uint64_t files = 0;
    std::uint64_t bytes = 0;
    std::uint64_t failures = 0;
};

/// Hashes the operands into `destination` and commits it. What cannot be read is reported through
/// the context's Notify.
SumTotals sum(ReadContext& context, const SumRequest& request, Destination& destination);

}  // namespace fhash
