// What the shells' completion scripts ask for with `fhash --complete WORD...`. The answers come
// from the tables of commands and options, so the scripts know neither and cannot go stale.
#pragma once

#include "app/cli/command.hpp"

namespace fhash::app {

/// `words` follow the program's name, and the last is the one being typed. Each line is a candidate
/// for that word, a tab and a description. With no line, the shell offers file names.
std::string completions(std::span<const std::string> words, Console& console);

}  // namespace fhash::app
