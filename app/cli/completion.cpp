#include "app/cli/completion.hpp"

#include <algorithm>

#include "app/cli/options.hpp"
#include "app/terminal/console.hpp"
#include "base/text.hpp"

namespace fhash::app {
namespace {

using Words = std::vector<std::string>;

Words split_words(std::string_view text) {
    Words words;
    while (!text.empty()) {
        const std::string_view word = take_until(text, ", ");
        if (!word.empty()) words.emplace_back(word);
    }
    return words;
}

const Option* option_with_value(const Options& options, const std::string& name) {
    for (const Option& option : options) {
        const Words names = split_words(option.names);
        if (!option.placeholder.empty() && std::count(names.begin(), names.end(), name) > 0)
            return &option;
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

std::string command_words(const Options& options, const std::string& previous,
                          const std::string& typed) {
    std::string lines;
    const std::size_t equals = typed.starts_with("--") ? typed.find('=') : std::string::npos;
    const bool attached = equals != std::string::npos;
    const Option* owner = option_with_value(options, attached ? typed.substr(0, equals) : previous);
    if (owner != nullptr) {
        // A candidate replaces the whole word, so it repeats the option and a list's earlier items.
        const std::size_t comma =
            owner->placeholder.ends_with(",...") ? typed.rfind(',') : std::string::npos;
        const std::size_t last_kept = comma != std::string::npos ? comma : equals;
        const std::string prefix =
            last_kept != std::string::npos ? typed.substr(0, last_kept + 1) : "";
        for (const std::string& value : owner->values)
            lines += candidate(prefix + value, owner->placeholder);
    } else if (typed.starts_with('-')) {
        for (const Option& option : options) {
            for (const std::string& name : split_words(option.names))
                lines += candidate(name, option.help);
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
        const Options options = concatenated(
            {command->options(), console.options(), {{"-h,--help", "", "Show this help"}}});
        return command_words(options, before.back(), typed);
    }
    return "";
}

}  // namespace fhash::app
