#pragma once

#include "entry/source.hpp"
#include "lists/mhl_writer.hpp"
#include "pipeline/executor.hpp"

namespace fhash {

struct MhlTotals {
    std::uint64_t original = 0;
    std::uint64_t verified = 0;
    std::uint64_t failed = 0;
    std::uint64_t missing = 0;
    /// The path of the new manifest.
    std::string manifest;
};

/// Hashes the folder and adds a generation to its ASC MHL history. A file that has failed or is
/// missing is reported as a warning, and one that cannot be recorded as an error.
MhlTotals make_mhl(Executor& executor, const std::string& folder, MhlWriter::Options options,
                   const KnownContent& known = {});

}  // namespace fhash
