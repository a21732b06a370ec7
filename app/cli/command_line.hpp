#pragma once

#include <optional>

#include "app/cli/command.hpp"
#include "base/notice.hpp"

namespace fhash::app {

/// Hands the options among `arguments` to their takers and returns the operands, byte for byte.
/// Nothing if help was asked for. Throws a Failure for bad usage.
std::optional<Operands> parse_command_line(const CommandInfo& command, const Options& options,
                                           std::span<const std::string> arguments,
                                           const Notify& notify);

std::string command_help(const CommandInfo& command, const Options& options);
std::string program_help();

}  // namespace fhash::app
