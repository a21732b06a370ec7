#include "base/text.hpp"

#include "base/digest.hpp"

namespace fhash {
namespace {

/// `character` is one valid UTF-8 character.
bool is_harmless(std::string_view character) {
    const auto between = [&](std::string_view low, std::string_view high) {
        return character >= low && character <= high;
    };
    const bool reorders =
        between("\xe2\x80\xa8", "\xe2\x80\xae") || between("\xe2\x81\xa6", "\xe2\x81\xa9");
    return character >= " " && character != "\\" && !between("\x7f", "\xc2\x9f") && !reorders;
}

void append_escaped(std::string& out, char byte) {
    switch (byte) {
        case '\\': out += "\\\\"; break;
        case '\n': out += "\\n"; break;
        case '\r': out += "\\r"; break;
        case '\t': out += "\\t"; break;
        default: out += "\\x"; Digest(bytes_of({&byte, 1})).append_hex(out);
    }
}

}  // namespace

std::size_t utf8_length(std::string_view bytes) {
    const Bytes in = bytes_of(bytes);
    if (in.empty()) return 0;
    const std::uint8_t lead = in[0];
    if (lead < 0x80) return 1;
    if (lead < 0xc2 || lead > 0xf4) return 0;
    const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (in.size() < length) return 0;
    // The second byte's range rules out overlong forms, surrogates and values past U+10FFFF.
    const std::uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    const std::uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (in[1] < low || in[1] > high) return 0;
    for (std::size_t at = 2; at < length; ++at) {
        if ((in[at] & 0xc0) != 0x80) return 0;
    }
    return length;
}

bool is_utf8(std::string_view bytes) {
    while (const std::size_t length = utf8_length(bytes)) bytes.remove_prefix(length);
    return bytes.empty();
}

std::string printable(std::string_view bytes) {
    std::string text;
    while (!bytes.empty()) {
        const std::size_t length = utf8_length(bytes);
        if (length > 0 && is_harmless(bytes.substr(0, length))) {
            text += bytes.substr(0, length);
            bytes.remove_prefix(length);
        } else {
            append_escaped(text, bytes.front());
            bytes.remove_prefix(1);
        }
    }
    return text;
}

std::string_view take_until(std::string_view& text, std::string_view separators) {
    const std::string_view taken = text.substr(0, text.find_first_of(separators));
    text.remove_prefix(taken.size() + (taken.size() < text.size() ? 1 : 0));
    return taken;
}

std::string_view without_leading_blanks(std::string_view text) {
    while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
    return text;
}

std::string_view trimmed(std::string_view text) {
    text = without_leading_blanks(text);
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view take_word(std::string_view& text) {
    text = without_leading_blanks(text);
    const std::string_view word = text.substr(0, text.find_first_of(blanks));
    text = without_leading_blanks(text.substr(word.size()));
    return word;
}

std::string with_commas(std::uint64_t number) {
    std::string digits = std::to_string(number);
    for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
    return digits;
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return with_commas(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

}  // namespace fhash
