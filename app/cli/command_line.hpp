#pragma once

#include <variant>

#include "app/cli/help.hpp"
#include "base/notice.hpp"

namespace fhash::app {

/// Hands the options among `arguments` to their takers and returns the operands, byte for byte,
/// unless help was asked for. Throws a Failure for bad usage.
std::variant<Operands, HelpLength> parse_command_line(const CommandInfo& command,
                                                      const CommandOptions& options,
                                                      std::span<const std::string> arguments,
                                                      const Notify& notify);

}  // namespace fhash::app
