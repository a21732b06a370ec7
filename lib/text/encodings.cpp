#include "text/encodings.hpp"

#include <iconv.h>
#include <sys/auxv.h>

#include <cctype>
#include <cstdint>

namespace fhash {

std::optional<std::string> decoded_from(const std::string& encoding, std::string_view text) {
    // iconv loads modules, which would not fit the C library in a static program.
    if (getauxval(AT_BASE) == 0) return std::nullopt;
    iconv_t converter = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;

    std::string source(text);
    std::string utf8(4 * text.size() + 4, '\0');
    char* in = source.data();
    char* out = utf8.data();
    std::size_t in_left = source.size();
    std::size_t out_left = utf8.size();
    const bool is_exact = iconv(converter, &in, &in_left, &out, &out_left) == 0 &&
                          iconv(converter, nullptr, nullptr, &out, &out_left) == 0;
    iconv_close(converter);
    utf8.resize(utf8.size() - out_left);
    return is_exact ? std::optional(std::move(utf8)) : std::nullopt;
}

std::string letters_of(std::string_view text) {
    std::string letters;
    for (const unsigned char c : text) {
        if (std::isalnum(c) != 0) letters += static_cast<char>(std::tolower(c));
    }
    return letters;
}

}  // namespace fhash
