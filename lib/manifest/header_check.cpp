#include "manifest/header_check.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace fhash {
namespace {

constexpr std::string_view member_start = R"(,"check":")";
constexpr std::string_view line_end = R"(","entries":[)";
constexpr std::size_t crc_digits = 16;

// CRC-64/XZ's polynomial. A CRC, because its error tells which bit has flipped.
constexpr std::uint64_t shifted(std::uint64_t crc) {
    return (crc >> 1) ^ ((crc & 1) != 0 ? 0xc96c5795d7870f42 : 0);
}

/// The time of creation blames no file, and is all that may differ between manifests of one tree.
std::uint64_t crc_of(std::span<const std::string_view> opening) {
    constexpr std::string_view created = R"("created":")";
    constexpr std::size_t time_length = 20;
    std::string text(opening.front());
    if (const std::size_t at = text.find(created); at != std::string::npos)
        text.replace(at + created.size(), time_length, time_length, '0');
    std::uint64_t crc = ~0ULL;
    for (std::size_t i = 0; i < opening.size(); ++i) {
        for (const unsigned char byte : i == 0 ? text : opening[i]) {
            crc ^= byte;
            for (int bit = 0; bit < 8; ++bit) crc = shifted(crc);
        }
    }
    return ~crc;
}

}  // namespace

std::string header_check_member(std::span<const std::string_view> opening) {
    return fmt::format("{}{:016x}\"", member_start, crc_of(opening));
}

std::optional<std::size_t> find_flipped_header_bit(std::string_view start) {
    std::string_view line = start.substr(0, start.find('\n'));
    if (!line.ends_with(line_end) ||
        line.size() < member_start.size() + crc_digits + line_end.size())
        return std::nullopt;
    line.remove_suffix(line_end.size());
    const auto recorded = parse_number<std::uint64_t>(line.substr(line.size() - crc_digits), 16);
    line.remove_suffix(crc_digits);
    if (!recorded || !line.ends_with(member_start)) return std::nullopt;
    line.remove_suffix(member_start.size());

    const std::uint64_t error = crc_of({&line, 1}) ^ *recorded;
    std::uint64_t error_of_bit = 1;
    for (std::size_t bit = 8 * line.size(); error != 0 && bit-- > 0;) {
        if ((error_of_bit = shifted(error_of_bit)) == error) return bit / 8;
    }
    return std::nullopt;
}

}  // namespace fhash
