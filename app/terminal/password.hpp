#pragma once

#include <string>

namespace fhash::app {

/// One line of standard input. On a terminal it prompts, and does not show what is typed.
std::string ask_password(const std::string& prompt);

}  // namespace fhash::app
