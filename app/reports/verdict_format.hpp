// One verdict, for people, for scripts and for the system log. `root` is "" unless there are
// several. Safe from any thread.
#pragma once

#include "app/terminal/console.hpp"
#include "compare/verdict.hpp"

namespace fhash::app {

/// Without details, and in a pipe, it is the one line that scripts know.
std::string verdict_as_text(const Verdict& verdict, const std::string& root, bool with_details,
                            const Console& console);
std::string verdict_as_json(const Verdict& verdict, const std::string& root);
std::string verdict_for_log(const Verdict& verdict, const std::string& root);

}  // namespace fhash::app
