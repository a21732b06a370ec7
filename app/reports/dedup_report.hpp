#pragma once

#include "app/terminal/console.hpp"
#include "dedup/dedup.hpp"

namespace fhash::app {

/// Leads with the totals. On a terminal, long lists are cut short unless the run is verbose.
void print_dedup_report(const dedup::Report& report, Console& console);

void print_dedup_json(const dedup::Report& report, Console& console);

}  // namespace fhash::app
