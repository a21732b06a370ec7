#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fhash::app {

class Console;

/// The highest that applies wins.
enum class Exit { clean = 0, differences = 1, trouble = 2, untrusted = 3 };

/// What a command does with an option. Its other name and its texts are in the option table.
struct Option {
    std::string name;  // "--output"
    /// Called for each use, in order; for a flag, with "". Throws a Failure for a bad value.
    std::function<void(const std::string&)> take;
    /// What shell completion offers as the value. If empty, it offers file names.
    std::vector<std::string> values;
    /// Each use adds to the earlier ones. Otherwise the last replaces them, with a warning.
    bool repeatable = false;
};

using Options = std::vector<Option>;
using Operands = std::vector<std::string>;

class Command {
public:
    virtual ~Command() = default;

    /// Beside those that every command has. They write into this object.
    virtual Options options() = 0;
    /// An error that was only reported to the console raises the result to Exit::trouble.
    virtual Exit run(Operands operands, Console& console) = 0;
    /// Called last, also if run() has thrown or was never called.
    virtual void conclude(Exit /*result*/, Console& /*console*/) {}
};

struct CommandInfo {
    std::string_view name;
    std::string_view operands;  // "[PATH...]"
    std::string_view summary;
    std::string_view examples;  // a line each; -h shows the first two
    std::unique_ptr<Command> (*make)();
};

template <class Concrete>
std::unique_ptr<Command> make_command() {
    return std::make_unique<Concrete>();
}

std::span<const CommandInfo* const> commands();

}  // namespace fhash::app
