#include "base/digest.hpp"

#include <algorithm>

namespace fhash {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";
constexpr std::uint8_t not_hex = 0xff;

// A table, because branches on random digits mispredict.
constexpr auto nibbles = [] {
    std::array<std::uint8_t, 256> table{};
    table.fill(not_hex);
    for (std::uint8_t value = 0; value < 16; ++value) {
        table[hex_digits[value]] = table["0123456789ABCDEF"[value]] = value;
    }
    return table;
}();

}  // namespace

Digest::Digest(Bytes bytes) : size_(static_cast<std::uint8_t>(bytes.size())) {
    std::copy(bytes.begin(), bytes.end(), bytes_.begin());
}

std::optional<Digest> Digest::from_hex(std::string_view hex) {
    if (hex.empty() || hex.size() % 2 != 0 || hex.size() > 2 * max_size) return std::nullopt;
    const Bytes digits = bytes_of(hex);
    Digest digest;
    unsigned all = 0;  // no early exit: a manifest has millions of these, and all are good
    for (std::size_t i = 0; i < digits.size() / 2; ++i) {
        const std::uint8_t high = nibbles[digits[2 * i]];
        const std::uint8_t low = nibbles[digits[2 * i + 1]];
        all |= high | low;
        digest.bytes_[i] = static_cast<std::uint8_t>(high << 4 | low);
    }
    if (all > 15) return std::nullopt;
    digest.size_ = static_cast<std::uint8_t>(digits.size() / 2);
    return digest;
}

void Digest::append_hex(std::string& out) const {
    std::array<char, 2 * max_size> text;
    char* end = text.data();
    for (const std::uint8_t byte : bytes()) {
        *end++ = hex_digits[byte >> 4];
        *end++ = hex_digits[byte & 15];
    }
    out.append(text.data(), end);
}

std::string Digest::hex() const {
    std::string text;
    append_hex(text);
    return text;
}

}  // namespace fhash
