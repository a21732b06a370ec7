#pragma once

#include "app/cli/command_options.hpp"

namespace fhash::app {

/// -h fits a screen of 24 lines; --help has everything.
enum class HelpLength { screen, full };

std::string program_help(HelpLength length);
std::string command_help(const CommandInfo& command, const CommandOptions& options,
                         HelpLength length);

/// What `fhash --describe` prints for scripts/write-man-options: a line of JSON for each option of
/// each command.
std::string options_as_json(Console& console);

}  // namespace fhash::app
