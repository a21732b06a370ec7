#include "app/terminal/summary.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace fhash::app {
namespace {

bool is_plain_to_shells(char c) {
    const auto byte = static_cast<unsigned char>(c);
    return byte >= 0x80 || std::isalnum(byte) != 0 ||
           std::string_view("+,-./:@_").find(c) != std::string_view::npos;
}

std::string shell_word(std::string_view word) {
    // The escapes of printable() are those of $'...'.
    std::string shown = printable(word);
    const bool has_escapes = shown != word;
    if (!has_escapes && !word.empty() && std::ranges::all_of(word, is_plain_to_shells))
        return shown;
    std::string text = has_escapes ? "$'" : "'";
    for (const char c : shown)
        text += c != '\'' ? std::string(1, c) : has_escapes ? "\\'" : "'\\''";
    return text + '\'';
}

}  // namespace

ShellCommand& ShellCommand::operand(std::string_view path) {
    return literal(shell_word((path.starts_with('-') ? "./" : "") + std::string(path)));
}

ShellCommand& ShellCommand::option(std::string_view name, std::string_view value) {
    return literal(std::string(name) + (value.starts_with('-') ? '=' : ' ') + shell_word(value),
                   !value.empty());
}

ShellCommand& ShellCommand::options(std::string_view name, const std::vector<std::string>& values) {
    for (const std::string& value : values) option(name, value);
    return *this;
}

ShellCommand& ShellCommand::literal(std::string_view words, bool applies) {
    if (applies) text_.append(" ").append(words);
    return *this;
}

void Summary::count(std::uint64_t number, std::string_view word) {
    if (number > 0) counts.push_back(with_commas(number) + ' ' + std::string(word));
}

void Summary::count(std::uint64_t number, std::string_view noun, std::string_view word) {
    if (number > 0)
        counts.push_back(counted(number, noun) + (word.empty() ? "" : " ") + std::string(word));
}

std::string Summary::headline() const {
    return (counts.empty() ? "no files" : comma_separated(counts)) + (subject.empty() ? "" : " ") +
           subject;
}

std::string comma_separated(const std::vector<std::string>& items) {
    std::string text;
    for (const std::string& item : items) text += (text.empty() ? "" : ", ") + item;
    return text;
}

}  // namespace fhash::app
