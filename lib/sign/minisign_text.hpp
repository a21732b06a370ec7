// What minisign's key and signature files have in common.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "text/input.hpp"

namespace fhash::minisign {

inline constexpr std::string_view untrusted_comment = "untrusted comment: ";
inline constexpr std::size_t id_size = 8;
inline constexpr std::size_t signature_size = 64;

/// A key or signature file, as UTF-8 whatever it was saved as.
Result<std::string> read_text(const std::string& path);
Result<std::string> read_text(Input input);
/// The lines that are not blank, without a leading untrusted comment.
std::vector<std::string_view> payload_lines(std::string_view text);
/// A line of base64 that stands for exactly `size` bytes; else "".
std::string decode(std::string_view line, std::size_t size);

// libsodium takes unsigned bytes.
inline const unsigned char* raw(std::string_view bytes) { return bytes_of(bytes).data(); }
inline unsigned char* raw_out(std::string& bytes) {
    return reinterpret_cast<unsigned char*>(bytes.data());
}

}  // namespace fhash::minisign
