#include "app/cli/completion.hpp"

#include <algorithm>
#include <set>

#include "app/cli/options.hpp"
#include "app/terminal/console.hpp"
#include "base/text.hpp"
#include "hash/kernel_choice.hpp"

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

/// From help that ends as choice() writes it, in ": auto, mmap or read".
Words listed_choices(std::string_view help) {
    const std::size_t colon = help.rfind(": ");
    Words words = split_words(colon == std::string_view::npos ? "" : help.substr(colon + 2));
    if (words.size() < 3 || words.end()[-2] != "or") return {};
    std::erase(words, "or");
    return words;
}

Words values_of(const Option& option) {
    std::set<std::string> names;
    for (const Algorithm& algorithm : algorithms()) {
        if (option.names.ends_with("--algorithm")) names.emplace(algorithm.name);
        if (!option.names.ends_with("--kernel")) continue;
        for (const auto& kernel : kernels_of(algorithm)) {
            if (kernel.supported()) names.emplace(kernel.name);
        }
    }
    return names.empty() ? listed_choices(option.help) : Words(names.begin(), names.end());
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
        const std::string prefix = attached ? typed.substr(0, equals + 1) : "";
        for (const std::string& value : values_of(*owner))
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
