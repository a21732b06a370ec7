#include <algorithm>
#include <new>

#include "app/cli/command_line.hpp"
#include "app/cli/completion.hpp"
#include "app/cli/help.hpp"
#include "app/coreutils/drop_in.hpp"
#include "app/terminal/console.hpp"
#include "base/nearest_word.hpp"
#include "fs/host.hpp"

namespace fhash::app {
namespace {

const CommandInfo& command_named(const std::string& name) {
    std::string known;
    std::vector<std::string_view> names;
    for (const CommandInfo* command : commands()) {
        if (command->name == name) return *command;
        known.append(" ").append(names.emplace_back(command->name));
    }
    if (const std::string_view meant = nearest_word(name, names); !meant.empty())
        throw Failure("unknown command '" + name + "' (did you mean '" + std::string(meant) +
                      "'?); the commands are" + known);
    throw Failure("unknown command '" + name + "'; the commands are" + known);
}

Exit run(std::vector<std::string> arguments, Console& console, std::unique_ptr<Command>& command) {
    if (arguments.empty()) throw Failure("no command given; see 'fhash --help'");
    if (arguments.size() == 2 && arguments[0] == "help") arguments = {arguments[1], "--help"};
    const std::string& first = arguments[0];
    if (first == "--help" || first == "-h" || first == "help") {
        console.print(program_help(first == "-h" ? HelpLength::screen : HelpLength::full));
        return Exit::clean;
    }
    if (first == "--version" || first == "-V") {
        console.print("fhash " FHASH_VERSION "\n");
        return Exit::clean;
    }
    if (first == "--complete") {
        console.print(completions(std::span(arguments).subspan(1), console));
        return Exit::clean;
    }
    if (first == "--describe") {
        console.print(options_as_json(console));
        return Exit::clean;
    }
    const CommandInfo& info = command_named(first);
    command = info.make();
    const CommandOptions options = command_options(info, *command, console);
    auto parsed =
        parse_command_line(info, options, std::span(arguments).subspan(1), console.notify());
    if (const auto* length = std::get_if<HelpLength>(&parsed)) {
        console.print(command_help(info, options, *length));
        command.reset();
        return Exit::clean;
    }
    auto& operands = std::get<Operands>(parsed);
    if (info.operands.empty() && !operands.empty()) throw Failure(first + " takes no operands");
    return command->run(std::move(operands), console);
}

Exit run_to_the_end(const std::vector<std::string>& arguments) {
    Console console;
    const auto guarded = [&](const std::function<Exit()>& action) {
        try {
            return action();
        } catch (const OutputClosed&) {
            return Exit::trouble;
        } catch (const Untrusted& failure) {
            console.say(Severity::error, failure.what());
            return Exit::untrusted;
        } catch (const std::bad_alloc&) {
            console.say(Severity::error, "out of memory");
        } catch (const std::exception& failure) {
            console.say(Severity::error, failure.what());
        }
        return Exit::trouble;
    };
    std::unique_ptr<Command> command;
    Exit result = guarded([&] { return run(arguments, console, command); });
    if (console.has_seen_errors()) result = std::max(result, Exit::trouble);
    result = std::max(result, guarded([&] {
                          if (command) command->conclude(result, console);
                          return console.finish();
                      }));
    console.print_summary(result);
    return result;
}

}  // namespace
}  // namespace fhash::app

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting fails too
    fhash::reserve_standard_descriptors();
    fhash::bound_heaps();
    if (const auto* algorithm = fhash::coreutils::algorithm_of_program(argc > 0 ? argv[0] : ""))
        return fhash::coreutils::run(*algorithm, argc, argv);
    return static_cast<int>(fhash::app::run_to_the_end({argv + std::min(argc, 1), argv + argc}));
}
