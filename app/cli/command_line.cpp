#include "app/cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <optional>
#include "base/error.hpp"
#include "base/nearest_word.hpp"

namespace fhash::app {
namespace {

void declare(CLI::App& app, const CommandOptions& options, std::vector<std::string>& warnings) {
    app.set_help_flag();
    for (const CommandOption& declared : options) {
        const auto take = [&option = declared.option, &warnings,
                           last = std::make_shared<std::string>()](const std::string& value) {
            if (!option.repeatable && !last->empty() && *last != value)
                warnings.push_back(option.name + " is given again, so '" + *last + "' is not used");
            *last = value;
            try {
                option.take(value);
            } catch (const Untrusted&) {
                throw;
            } catch (const Failure& failure) {
                throw Failure(option.name + ": " + failure.what());
            }
        };
        const std::string names(declared.info->names);
        if (declared.info->placeholder.empty()) {
            app.add_flag_callback(names, [take] { take(""); });
        } else {
            app.add_option_function<std::string>(names, take)->trigger_on_parse();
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
    std::optional<HelpLength> help;
};

Separated separate(const CLI::App& app, std::span<const std::string> arguments) {
    Separated result;
    auto next = arguments.begin();
    const auto add = [&](const std::string& name, const std::optional<std::string>& attached) {
        if (name == "-h") result.help = HelpLength::screen;
        if (name == "--help") result.help = HelpLength::full;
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

}  // namespace

std::variant<Operands, HelpLength> parse_command_line(const CommandInfo& command,
                                                      const CommandOptions& options,
                                                      std::span<const std::string> arguments,
                                                      const Notify& notify) {
    CLI::App app;
    std::vector<std::string> warnings;
    declare(app, options, warnings);
    const std::string hint = "; see 'fhash " + std::string(command.name) + " --help'";
    try {
        Separated separated = separate(app, arguments);
        if (separated.help) return *separated.help;
        std::reverse(separated.options.begin(), separated.options.end());  // as CLI11 takes them
        app.parse(separated.options);
        for (const std::string& warning : warnings) notify(Severity::warning, warning);
        return std::move(separated.operands);
    } catch (const std::runtime_error& error) {
        // A script that has asked for JSON gets the refusal in JSON too.
        const auto end = std::find(arguments.begin(), arguments.end(), "--");
        for (const CommandOption& declared : options) {
            const Option& option = declared.option;
            if (option.name == "--json" && std::find(arguments.begin(), end, "--json") != end)
                option.take("");
        }
        if (dynamic_cast<const Untrusted*>(&error) != nullptr) throw;
        throw Failure(error.what() + hint);
    }
}

}  // namespace fhash::app
