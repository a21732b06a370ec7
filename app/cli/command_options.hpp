#pragma once

#include "app/cli/command.hpp"
#include "app/options/table.hpp"

namespace fhash::app {

/// An option that a command takes, with its row of the option table.
struct CommandOption {
    const OptionGroup* group;
    const OptionInfo* info;
    Option option;
};

using CommandOptions = std::vector<CommandOption>;

/// The command's own, the console's and --help, in the table's order. Throws if the table and the
/// command disagree on which there are.
CommandOptions command_options(const CommandInfo& info, Command& command, Console& console);

}  // namespace fhash::app
