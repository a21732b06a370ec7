// Makers for options: each ties a long name to what its value is parsed into. What users read
// about an option is in app/options/.
#pragma once

#include <optional>

#include "app/cli/command.hpp"
#include "entry/scope.hpp"
#include "entry/share.hpp"
#include "hash/checksums.hpp"

namespace fhash::app {

Option handled(std::string name, std::function<void(const std::string&)> take,
               std::vector<std::string> values = {});
Option flag(std::string name, bool& target);
Option text(std::string name, std::string& target);
/// Each use adds its value to `target`.
Option texts(std::string name, std::vector<std::string>& target);
Option repeatable(Option option);
Options concatenated(std::initializer_list<Options> lists);

/// `parse` returns a Result.
template <class Target, class Parse>
Option parsed(std::string name, Target& target, Parse parse) {
    return handled(std::move(name), [&target, parse](const std::string& word) {
        auto value = parse(word);
        if (!value) throw Failure(value.error().message);
        target = *value;
    });
}

template <class Value, class Target>
Option choice(std::string name, Target& target, std::vector<std::pair<std::string, Value>> words) {
    std::string list;
    for (const auto& word : words)
        list += (list.empty() ? "" : &word == &words.back() ? " or " : ", ") + word.first;
    Option option =
        parsed(std::move(name), target, [words, list](const std::string& given) -> Result<Value> {
            for (const auto& [word, value] : words) {
                if (word == given) return value;
            }
            return Error{0, "'" + given + "' is not " + list};
        });
    for (const auto& word : words) option.values.push_back(word.first);
    return option;
}

Result<std::uint64_t> parse_whole_number(const std::string& word, std::uint64_t least,
                                         std::uint64_t most);

template <class Target>
Option whole_number(std::string name, Target& target, std::uint64_t least = 0,
                    std::uint64_t most = UINT64_MAX) {
    return parsed(std::move(name), target,
                  [=](const std::string& word) { return parse_whole_number(word, least, most); });
}

Option algorithm_option(const Algorithm*& target);
/// Takes several, with commas between them.
Option algorithms_option(AlgorithmList& target);
Option kernel_option(std::string& target);
Option rules_option(std::optional<Rules>& target);

/// Which files to take: for sum and dedup.
struct WalkFlags {
    Options options();
    /// The operands and the names from --files-from; `otherwise`, if neither was given.
    Operands operands(Operands given, const std::string& otherwise) const;

    WalkOptions walk;

private:
    std::vector<std::string> name_files_;
    bool nul_separated_ = false;
};

}  // namespace fhash::app
