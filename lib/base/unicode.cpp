#include "base/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/bytes.hpp"

namespace fhash {

bool is_ascii(std::string_view text) {
    return std::all_of(text.begin(), text.end(), [](unsigned char c) { return c < 0x80; });
}

std::string composed(std::string_view name) {
    utf8proc_uint8_t* result = nullptr;
    const auto size =
        utf8proc_map(bytes_of(name).data(), static_cast<utf8proc_ssize_t>(name.size()), &result,
                     static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
    const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owned(result, std::free);
    return std::string(size < 0 ? name : text_of(Bytes(result, size)));
}

std::string case_folded(const std::string& name) {
    const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> folded(
        utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(name.c_str())), std::free);
    return folded ? reinterpret_cast<const char*>(folded.get()) : name;
}

std::string portable_spelling(std::string_view path) {
    std::string spelling = composed(path);
    if (spelling.find('\\') == std::string::npos) return spelling;
    std::replace(spelling.begin(), spelling.end(), '\\', '/');
    return spelling.starts_with("./") ? spelling.substr(2) : spelling;
}

}  // namespace fhash
