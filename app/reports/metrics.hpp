#pragma once

#include "app/cli/command.hpp"
#include "base/timestamp.hpp"
#include "compare/verdict.hpp"

namespace fhash::app {

struct Metrics {
    std::string manifest;
    std::optional<std::uint64_t> generation;
    std::array<std::uint64_t, status_names.size()> findings{};
    bool is_trusted = false;
    Exit exit = Exit::trouble;
    /// If this run does not know, the file keeps what it has.
    std::optional<Timestamp> last_full_pass;
};

/// Replaces the file atomically, in Prometheus's text format.
void write_metrics(const std::string& path, const Metrics& metrics);

}  // namespace fhash::app
