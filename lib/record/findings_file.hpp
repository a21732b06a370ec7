#pragma once

#include "compare/verdict.hpp"
#include "text/json_fields.hpp"

namespace fhash {

/// Takes the lines of `verify --json`, which may have been through jq.
struct FindingsVisitor {
    /// About the tree; not about the parity or the history.
    std::function<void(const Pair&)> finding;
    std::function<void(const JsonFields&)> unreadable;
    /// Optional. Also whether as many findings came before it as it counts.
    std::function<void(const JsonFields&, bool has_all)> summary;
};

/// Throws unless they are findings for a manifest with these algorithms.
void read_findings(const std::string& path, const AlgorithmList& algorithms,
                   const FindingsVisitor& visit);

}  // namespace fhash
