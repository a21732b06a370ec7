#include "app/cli/completion.hpp"

#include <algorithm>

#include "app/cli/command_options.hpp"

namespace fhash::app {
namespace {

const CommandOption* option_with_value(const CommandOptions& options, const std::string& name) {
    for (const CommandOption& option : options) {
        const OptionInfo& info = *option.info;
        if (name.empty() || info.placeholder.empty()) continue;
        if (name == info.short_name() || name == info.long_name()) return &option;
    }
    return nullptr;
}

std::string candidate(std::string_view word, std::string_view description) {
    return std::string(word) + '\t' + std::string(description) + '\n';
}

std::string first_words(const std::string& typed) {
    if (typed.starts_with('-'))
        return candidate("--help", "List the commands") +
               candidate("--version", "Show the version");
    std::string lines;
    for (const CommandInfo* command : commands())
        lines += candidate(command->name, command->summary);
    return lines;
}

std::string command_words(const CommandOptions& options, const std::string& previous,
                          const std::string& typed) {
    std::string lines;
    const std::size_t equals = typed.starts_with("--") ? typed.find('=') : std::string::npos;
    const bool attached = equals != std::string::npos;
    const CommandOption* owner =
        option_with_value(options, attached ? typed.substr(0, equals) : previous);
    if (owner != nullptr) {
        // A candidate replaces the whole word, so it repeats the option and a list's earlier items.
        const std::size_t comma =
            owner->info->placeholder.ends_with(",...") ? typed.rfind(',') : std::string::npos;
        const std::size_t last_kept = comma != std::string::npos ? comma : equals;
        const std::string prefix =
            last_kept != std::string::npos ? typed.substr(0, last_kept + 1) : "";
        for (const std::string& value : owner->option.values)
            lines += candidate(prefix + value, owner->info->placeholder);
    } else if (typed.starts_with('-')) {
        for (const CommandOption& option : options) {
            const OptionInfo& info = *option.info;
            if (!info.short_name().empty()) lines += candidate(info.short_name(), info.help);
            lines += candidate(info.long_name(), info.help);
        }
    }
    return lines;
}

}  // namespace

std::string completions(std::span<const std::string> words, Console& console) {
    if (words.empty()) return "";
    const std::string& typed = words.back();
    const auto before = words.first(words.size() - 1);
    if (before.empty() || before.front() == "help") return first_words(typed);
    if (std::count(before.begin(), before.end(), "--") > 0) return "";
    for (const CommandInfo* info : commands()) {
        if (info->name != before.front()) continue;
        const auto command = info->make();
        return command_words(command_options(*info, *command, console), before.back(), typed);
    }
    return "";
}

}  // namespace fhash::app
