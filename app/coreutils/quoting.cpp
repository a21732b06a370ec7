#include "app/coreutils/quoting.hpp"

#include <langinfo.h>

#include <algorithm>
#include <cwchar>
#include <cwctype>

namespace fhash::coreutils {
namespace {

constexpr std::string_view shell_syntax = "!\"$&()*;<=>?[\\^`|";
// The colon, because it is what ends the name in a message.
constexpr std::string_view word_breaks = " ':";
constexpr std::string_view special_at_start = "#~";
constexpr std::string_view braces = "{}";

bool has_any(std::string_view text, std::string_view characters) {
    return text.find_first_of(characters) != std::string_view::npos;
}

/// The length of the character that `text` begins with, or 0 if the locale cannot print it.
std::size_t printable_length(std::string_view text) {
    std::mbstate_t state{};
    wchar_t character = 0;
    const std::size_t length = std::mbrtowc(&character, text.data(), text.size(), &state);
    return length <= text.size() && std::iswprint(character) != 0 ? length : 0;
}

bool is_printable(std::string_view text) {
    while (const std::size_t length = printable_length(text)) text.remove_prefix(length);
    return text.empty();
}

bool needs_quotes(std::string_view name) {
    return name.empty() || has_any(name, shell_syntax) || has_any(name, word_breaks) ||
           has_any(name.substr(0, 1), special_at_start) ||
           (name.size() == 1 && has_any(name, braces));
}

bool suits_double_quotes(std::string_view name) {
    return has_any(name, "'") && !has_any(name, shell_syntax) && !has_any(name, braces) &&
           !has_any(name.substr(1), special_at_start);
}

std::string escape_of(unsigned char byte) {
    if (byte >= '\a' && byte <= '\r') return {'\\', "abtnvfr"[byte - '\a']};
    const auto digit = [byte](int shift) { return static_cast<char>('0' + (byte >> shift & 7)); };
    return {'\\', digit(6), digit(3), digit(0)};
}

std::string single_quoted(std::string_view name) {
    std::string word = "'";
    bool in_escapes = false;
    while (!name.empty()) {
        const std::size_t length = printable_length(name);
        if (length == 0) {
            word += (in_escapes ? "" : "'$'") + escape_of(name[0]);
        } else if (name[0] == '\'') {
            word += "'\\''";
        } else {
            word.append(in_escapes ? "''" : "").append(name, 0, length);
        }
        in_escapes = length == 0;
        name.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return word + '\'';
}

}  // namespace

std::string shell_quoted(std::string_view name) {
    if (is_printable(name)) {
        if (!needs_quotes(name)) return std::string(name);
        if (suits_double_quotes(name)) return '"' + std::string(name) + '"';
    }
    return single_quoted(name);
}

std::string locale_quoted(std::string_view word) {
    const bool is_utf8 = std::string_view(nl_langinfo(CODESET)) == "UTF-8";
    const std::string_view closing = is_utf8 ? "\u2019" : "'";
    std::string text = is_utf8 ? "\u2018" : "'";
    while (!word.empty()) {
        const std::size_t length = printable_length(word);
        if (word.starts_with('\\') || word.starts_with(closing)) text += '\\';
        text += length == 0 ? escape_of(word[0]) : std::string(word.substr(0, length));
        word.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return text.append(closing);
}

}  // namespace fhash::coreutils
