#pragma once

#include <cstdint>
#include <string>

namespace fhash {

/// Of at most eight bytes.
inline std::uint64_t from_little_endian(std::string_view bytes) {
    std::uint64_t value = 0;
    for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte)
        value = value << 8 | static_cast<std::uint8_t>(*byte);
    return value;
}

inline void append_little_endian(std::string& out, std::uint64_t value, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i, value >>= 8) out += static_cast<char>(value);
}

}  // namespace fhash
