#include "app/cli/command_line.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "app/terminal/wrap.hpp"
#include "base/error.hpp"
#include "base/nearest_word.hpp"

namespace fhash::app {
namespace {

std::string long_name(const Option& option) {
    return option.names.substr(option.names.rfind(',') + 1);
}

void declare(CLI::App& app, const Options& options, std::vector<std::string>& warnings) {
    app.set_help_flag("-h,--help", "Show this help");
    for (const Option& option : options) {
        const auto take = [&option, &warnings,
                           last = std::make_shared<std::string>()](const std::string& value) {
            if (!option.repeatable && !last->empty() && *last != value)
                warnings.push_back(long_name(option) + " is given again, so '" + *last +
                                   "' is not used");
            *last = value;
            try {
                option.take(value);
            } catch (const Untrusted&) {
                throw;
            } catch (const Failure& failure) {
                throw Failure(long_name(option) + ": " + failure.what());
            }
        };
        if (option.placeholder.empty()) {
            app.add_flag_callback(
                option.names, [take] { take(""); }, option.help);
        } else {
            app.add_option_function<std::string>(option.names, take, option.help)
                ->option_text(option.placeholder)
                ->trigger_on_parse();
        }
    }
}

std::string suggestion(const CLI::App& app, const std::string& typed) {
    std::vector<std::string_view> names;
    for (const CLI::Option* option : app.get_options())
        names.insert(names.end(), option->get_lnames().begin(), option->get_lnames().end());
    const std::size_t start = std::min(typed.find_first_not_of('-'), typed.size());
    const std::string_view nearest = nearest_word(std::string_view(typed).substr(start), names);
    return nearest.empty() ? "" : " (did you mean --" + std::string(nearest) + "?)";
}

bool takes_value(const CLI::App& app, const std::string& name) {
    const CLI::Option* option = app.get_option_no_throw(name);
    if (option == nullptr) throw Failure("unknown option " + name + suggestion(app, name));
    return option->get_items_expected_max() > 0;
}

/// CLI11 reads syntax into operands: it splits "[a,b]", and swallows "++". So it sees only the
/// options, each as a word of its own and followed by its value.
struct Separated {
    std::vector<std::string> options;
    Operands operands;
};

Separated separate(const CLI::App& app, std::span<const std::string> arguments) {
    Separated result;
    auto next = arguments.begin();
    const auto add = [&](const std::string& name, const std::optional<std::string>& attached) {
        result.options.push_back(name);
        if (!takes_value(app, name)) {
            if (attached) throw Failure(name + " takes no value");
            return;
        }
        if (!attached && next == arguments.end()) throw Failure(name + " needs a value");
        result.options.push_back(attached ? *attached : *next++);
        // An unset shell variable must not quietly turn a check off.
        if (result.options.back().empty())
            throw Failure(name + " needs a value, not an empty word");
    };
    while (next != arguments.end()) {
        const std::string& word = *next++;
        if (word == "--") break;
        if (word.starts_with("--")) {
            const std::size_t equals = word.find('=');
            add(word.substr(0, equals), equals == std::string::npos
                                            ? std::nullopt
                                            : std::optional(word.substr(equals + 1)));
        } else if (word.starts_with('-') && word.size() > 1) {
            for (std::size_t at = 1; at < word.size(); ++at) {
                const std::string name{'-', word[at]};
                // The whole word may be a long option that has lost a dash.
                if (app.get_option_no_throw(name) == nullptr)
                    throw Failure("unknown option " + name + suggestion(app, word));
                const bool value_attached = takes_value(app, name) && at + 1 < word.size();
                add(name, value_attached ? std::optional(word.substr(at + 1)) : std::nullopt);
                if (value_attached) break;
            }
        } else {
            result.operands.push_back(word);
        }
    }
    result.operands.insert(result.operands.end(), next, arguments.end());
    return result;
}

std::string usage_of(const Option& option) {
    std::string names = option.names.starts_with("--") ? "    " + option.names : option.names;
    if (const std::size_t comma = names.find(','); comma != std::string::npos)
        names.insert(comma + 1, " ");
    return names + " " + option.placeholder;
}

std::string option_help(const std::string& usage, std::string_view help) {
    constexpr std::size_t indent = 28;
    return fmt::format("  {:25} {}\n", usage,
                       wrapped(help, 80, std::max(indent, usage.size() + 3), indent));
}

}  // namespace

std::optional<Operands> parse_command_line(const CommandInfo& command, const Options& options,
                                           std::span<const std::string> arguments,
                                           const Notify& notify) {
    CLI::App app;
    std::vector<std::string> warnings;
    declare(app, options, warnings);
    const std::string hint = "; see 'fhash " + std::string(command.name) + " --help'";
    try {
        Separated separated = separate(app, arguments);
        std::reverse(separated.options.begin(), separated.options.end());  // as CLI11 takes them
        app.parse(separated.options);
        for (const std::string& warning : warnings) notify(Severity::warning, warning);
        return std::move(separated.operands);
    } catch (const CLI::CallForHelp&) {
        return std::nullopt;
    } catch (const std::runtime_error& error) {
        // A script that has asked for JSON gets the refusal in JSON too.
        const auto end = std::find(arguments.begin(), arguments.end(), "--");
        for (const Option& option : options) {
            if (option.names == "--json" && std::find(arguments.begin(), end, "--json") != end)
                option.take("");
        }
        if (dynamic_cast<const Untrusted*>(&error) != nullptr) throw;
        throw Failure(error.what() + hint);
    }
}

std::string command_help(const CommandInfo& command, const Options& options) {
    std::string help = fmt::format("Usage: fhash {} [OPTION...] {}\n{}.\n", command.name,
                                   command.operands, command.summary);
    std::vector<std::string_view> groups;
    for (const Option& option : options) {
        if (std::count(groups.begin(), groups.end(), option.group) == 0)
            groups.insert(option.group.empty() ? groups.begin() : groups.end(), option.group);
    }
    for (const std::string_view group : groups) {
        help += fmt::format("\n{}:\n", group.empty() ? "Options" : group);
        for (const Option& option : options) {
            if (option.group == group) help += option_help(usage_of(option), option.help);
        }
    }
    help += option_help("-h, --help", "Show this help");
    return help +
           fmt::format("\nExamples:\n{}\nMore: man fhash-{}\n", command.examples, command.name);
}

std::string program_help() {
    std::string help =
        "Usage: fhash COMMAND [OPTION...] [OPERAND...]\nHash file trees, verify them, and find "
        "duplicate files and chunks.\n\nCommands:\n";
    for (const CommandInfo* command : commands())
        help += fmt::format("  {:8} {}\n", command->name, command->summary);
    return help + R"(
Examples:
  fhash sum dir/                     print what sha256sum would
  fhash sum dir/ -o manifest.json    record a tree
  fhash verify manifest.json         check it
  fhash dedup --chunk 4K             see what chunk-level dedup would save here

Exit codes: 0 all is well, 1 differences, 2 trouble, 3 not trusted.
More: fhash COMMAND --help, fhash --version, man fhash
)";
}

}  // namespace fhash::app
