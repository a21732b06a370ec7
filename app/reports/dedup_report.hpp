#pragma once

#include "app/terminal/console.hpp"
#include "dedup/dedup.hpp"

namespace fhash::app {

/// Prints the totals first. On a terminal, long lists are truncated unless the run is verbose.
void print_dedup_report(const dedup::Report& report, Console& console);

void print_dedup_json(const dedup::Report& report, Console& console);

}  // namespace fhash::app
