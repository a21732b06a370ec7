// Makers for options, and the groups of options that several commands share.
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

// These also take the option's texts, which the option table overrules.
Option flag(std::string names, std::string help, bool& target);
Option text(std::string names, std::string placeholder, std::string help, std::string& target);

/// `parse` returns a Result.
template <class Target, class Parse>
Option parsed(std::string names, std::string placeholder, std::string help, Target& target,
              Parse parse) {
    return {std::move(names), std::move(placeholder), std::move(help),
            [&target, parse](const std::string& word) {
                auto value = parse(word);
                if (!value) throw Failure(value.error().message);
                target = *value;
            }};
}

/// The help gets the list of words appended.
template <class Value, class Target>
Option choice(std::string names, std::string placeholder, const std::string& help, Target& target,
              std::vector<std::pair<std::string, Value>> words) {
    std::string list;
    for (const auto& word : words)
        list += (list.empty() ? "" : &word == &words.back() ? " or " : ", ") + word.first;
    Option option = parsed(std::move(names), std::move(placeholder), help + ": " + list, target,
                           [words, list](const std::string& given) -> Result<Value> {
                               for (const auto& [word, value] : words) {
                                   if (word == given) return value;
                               }
                               return Error{0, "'" + given + "' is not " + list};
                           });
    for (const auto& word : words) option.values.push_back(word.first);
    return option;
}

Options concatenated(std::initializer_list<Options> groups);

Options grouped(std::string_view heading, Options options);
Option repeatable(Option option);
/// Each use adds its value to `target`.
Option texts(std::string names, std::string placeholder, std::string help,
             std::vector<std::string>& target);
Option content_only_option(bool& target);
Option assume_separate_option(bool& target);
Option json_option(bool& target);
Option algorithm_option(std::string help, const Algorithm*& target);
/// Takes several, with commas between them.
Option algorithms_option(std::string help, AlgorithmList& target);
Option only_option(std::vector<std::string>& target);
Option strip_option(std::string& target);
Option kernel_option(std::string help, std::string& target);
Option shard_option(Shard& target);
Option rules_option(std::string help, std::optional<Rules>& target);
Option parity_option(std::optional<ParityShare>& target);
Option resume_option(bool& target);
Option exclude_option(std::vector<std::string>& target);
Option exclude_path_option(std::vector<std::string>& target);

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
