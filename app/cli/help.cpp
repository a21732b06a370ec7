#include "app/cli/help.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "text/json_object.hpp"

namespace fhash::app {
namespace {

constexpr std::string_view program_examples = R"(  fhash sum dir/ -o manifest.json    record a tree
  fhash verify manifest.json         check it
  fhash update manifest.json         record what you have changed since
  fhash sum dir/                     print what sha256sum would
  fhash dedup dir/                   list duplicate files
)";

std::string examples_section(std::string_view examples, HelpLength length) {
    if (length == HelpLength::screen)
        examples = examples.substr(0, examples.find('\n', examples.find('\n') + 1) + 1);
    return fmt::format("\nExamples:\n{}\n", examples);
}

std::string usage_of(const OptionInfo& info) {
    const std::string_view comma = info.short_name().empty() ? " " : ",";
    std::string usage = fmt::format("{:2}{} {}", info.short_name(), comma, info.long_name());
    if (!info.placeholder.empty()) usage.append(" ").append(info.placeholder);
    return usage;
}

std::string option_sections(const CommandInfo& command, const CommandOptions& options,
                            HelpLength length) {
    const bool all = length == HelpLength::full;
    std::vector<const CommandOption*> shown;
    std::size_t width = 0;
    for (const CommandOption& option : options) {
        if (!all && !option.info->is_main_in(command.name)) continue;
        shown.push_back(&option);
        width = std::max(width, usage_of(*option.info).size());
    }
    std::string text;
    std::string_view last_heading;
    for (const CommandOption* option : shown) {
        const std::string_view heading = all ? option->group->heading : "Main options";
        if (heading != last_heading) text += fmt::format("\n{}:\n", heading);
        last_heading = heading;
        text += fmt::format("  {:{}}  {}\n", usage_of(*option->info), width, option->info->help);
    }
    return text;
}

}  // namespace

std::string program_help(HelpLength length) {
    std::string help =
        "Usage: fhash COMMAND [OPTION...] [OPERAND...]\n"
        "Record files, check them, repair damage, and find duplicates.\n\nCommands:\n";
    for (const CommandInfo* command : commands())
        help += fmt::format("  {:8} {}\n", command->name, command->summary);
    help += examples_section(program_examples, length);
    if (length == HelpLength::full)
        help += "Exit status: 0 all is well, 1 differences, 2 trouble, 3 not trusted.\n";
    return help + "More: fhash COMMAND -h, fhash COMMAND --help, fhash --version, man fhash\n";
}

std::string command_help(const CommandInfo& command, const CommandOptions& options,
                         HelpLength length) {
    const std::string usage =
        fmt::format("fhash {} [OPTION...] {}", command.name, command.operands);
    std::string help = fmt::format("Usage: {}\n{}.\n", trimmed(usage), command.summary);
    help += option_sections(command, options, length);
    help += examples_section(command.examples, length);
    if (length == HelpLength::screen)
        help += fmt::format("All options: fhash {} --help. ", command.name);
    return help + fmt::format("More: man fhash-{}\n", command.name);
}

std::string options_as_json(Console& console) {
    std::string lines;
    for (const CommandInfo* info : commands()) {
        const auto command = info->make();
        for (const CommandOption& option : command_options(*info, *command, console)) {
            JsonObject json;
            json.text("command", info->name)
                .text("group", option.group->heading)
                .text("names", option.info->names)
                .text("placeholder", option.info->placeholder)
                .text("manual", option.info->manual)
                .boolean("common", option.info->is_common())
                .boolean("repeatable", option.option.repeatable);
            lines += json.line();
        }
    }
    return lines;
}

}  // namespace fhash::app
