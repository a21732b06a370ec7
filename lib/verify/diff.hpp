#pragma once

#include "compare/tally.hpp"
#include "pipeline/executor.hpp"
#include "sign/trust.hpp"
#include "source/operand.hpp"
#include "walk/named_paths.hpp"

namespace fhash {

struct DiffRequest {
    /// Each a manifest, a list, a bag or a folder; "-" is standard input.
    std::string before;
    std::string after;
    /// For lists that do not say, and for two folders. May be null.
    const Algorithm* algorithm = nullptr;
    Trust trust;
    bool content_only = false;
    bool describes_new_files = false;
    std::vector<std::string> only;
    std::string strip;  // from the names of lists
};

struct DiffResult {
    /// "BEFORE to AFTER".
    std::string subject;
    /// Those of `before`, if it has them.
    std::optional<std::uint64_t> generation;
    std::string root;
    /// In words, if NEW is a manifest that watches other things than OLD.
    std::vector<std::string> scope_changes;
};

/// Gives the verdicts that verifying `before` would, if the tree were as `after` says. Only folders
/// are read.
DiffResult diff(Executor& executor, const DiffRequest& request, Tally& tally);

/// Compares two operands entry by entry.
void diff_entries(Executor& executor, Operand& before, Operand& after, const DiffRequest& request,
                  NamedPaths& only, Tally& tally);

}  // namespace fhash
