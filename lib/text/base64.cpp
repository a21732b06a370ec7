#include "text/base64.hpp"

#include <sodium.h>

#include "base/bytes.hpp"

namespace fhash {

namespace {

std::optional<std::string> decode_base64(std::string_view text, int variant) {
    std::string bytes(text.size(), '\0');
    std::size_t size = 0;
    if (text.empty()) return bytes;
    if (sodium_base642bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(), text.data(),
                          text.size(), nullptr, &size, nullptr, variant) != 0) {
        return std::nullopt;
    }
    bytes.resize(size);
    return bytes;
}

}  // namespace

std::string to_base64(std::string_view bytes) {
    constexpr int variant = sodium_base64_VARIANT_ORIGINAL;
    std::string text(sodium_base64_encoded_len(bytes.size(), variant), '\0');
    sodium_bin2base64(text.data(), text.size(), bytes_of(bytes).data(), bytes.size(), variant);
    text.pop_back();  // the terminator
    return text;
}

std::optional<std::string> from_base64(std::string_view text) {
    return decode_base64(text, sodium_base64_VARIANT_ORIGINAL);
}

std::optional<std::string> from_either_base64(std::string_view text) {
    const auto bytes = from_base64(text);
    return bytes ? bytes : decode_base64(text, sodium_base64_VARIANT_URLSAFE);
}

}  // namespace fhash
