// File names are bytes; terminals, logs and JSON want text.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace fhash {

/// The length of the UTF-8 character that `bytes` begins with, or 0 if that is not valid.
std::size_t utf8_length(std::string_view bytes);
bool is_utf8(std::string_view bytes);

/// One line that is safe for a terminal. Backslashes, control characters, marks that reorder text
/// and bytes that are not UTF-8 become \\, \n, \r, \t or \xHH, so that no two names look the same.
std::string printable(std::string_view bytes);

/// Takes what precedes the first of the `separators` from `text`, and that separator with it.
std::string_view take_until(std::string_view& text, std::string_view separators);

inline constexpr std::string_view blanks = " \t";

std::string_view without_leading_blanks(std::string_view text);
std::string_view trimmed(std::string_view text);
/// Takes the first word, and the blanks around it, from `text`.
std::string_view take_word(std::string_view& text);

/// "1 file", "2,500 files".
std::string counted(std::uint64_t count, std::string_view noun);
std::string with_commas(std::uint64_t number);

/// All of `digits` as a number, with no space or plus sign.
template <class Number>
std::optional<Number> parse_number(std::string_view digits, int base = 10) {
    Number number{};
    const char* const end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, number, base);
    if (error != std::errc{} || stop != end) return std::nullopt;
    return number;
}

}  // namespace fhash
