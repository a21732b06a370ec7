#include "base/units.hpp"

#include <fmt/core.h>

#include <cctype>
#include <optional>

#include "base/text.hpp"

namespace fhash {
namespace {

struct Quantity {
    std::string_view number;
    std::string unit;  // in lower case
};

Quantity split_quantity(std::string_view text) {
    Quantity quantity{text.substr(0, text.find_first_not_of("0123456789.")), ""};
    for (const unsigned char c : text.substr(quantity.number.size())) {
        quantity.unit += static_cast<char>(std::tolower(c));
    }
    return quantity;
}

/// A decimal `number` times `factor`, rounded down; nothing if malformed or past 2^63.
std::optional<std::uint64_t> scaled(std::string_view number, std::uint64_t factor) {
    const std::string_view whole_digits = number.substr(0, number.find('.'));
    const auto whole = parse_number<std::uint64_t>(whole_digits);
    if (!whole || *whole > INT64_MAX / factor - 1) return std::nullopt;
    std::uint64_t fraction = 0;
    for (std::size_t at = number.size(); at-- > whole_digits.size() + 1;) {
        if (number[at] == '.') return std::nullopt;
        fraction = (fraction + (number[at] - '0') * factor) / 10;
    }
    return *whole * factor + fraction;
}

}  // namespace

Result<std::uint64_t> parse_size(std::string_view text) {
    auto [number, unit] = split_quantity(text);
    std::uint64_t factor = 1;
    const std::size_t power =
        unit.empty() ? std::string::npos : std::string_view("kmgtp").find(unit[0]);
    if (power != std::string::npos) {
        factor <<= 10 * (power + 1);
        unit.erase(0, unit.substr(1) == "ib" ? 2 : 1);
    }
    const bool whole_bytes = factor > 1 || number.find('.') == std::string_view::npos;
    const auto size = scaled(number, factor);
    if (size && whole_bytes && (unit.empty() || unit == "b")) return *size;
    return Error{0, "'" + std::string(text) + "' is not a size such as 4096, 4K or 1.5G"};
}

Result<Seconds> parse_duration(std::string_view text) {
    static constexpr std::pair<std::string_view, std::uint64_t> milliseconds[] = {
        {"ms", 1}, {"", 1000}, {"s", 1000}, {"m", 60'000}, {"h", 3'600'000}, {"d", 86'400'000}};
    const Quantity quantity = split_quantity(text);
    for (const auto& [unit, factor] : milliseconds) {
        if (unit != quantity.unit) continue;
        if (const auto count = scaled(quantity.number, factor)) {
            return Seconds(static_cast<double>(*count) / 1000);
        }
    }
    return Error{0, "'" + std::string(text) + "' is not a duration such as 90s, 30m or 2h"};
}

std::string format_size(std::uint64_t bytes) {
    if (bytes < 1024) return fmt::format("{} B", bytes);
    auto value = static_cast<double>(bytes) / 1024;
    const char* prefix = "KMGTPE";
    for (; value >= 1023.95; value /= 1024) ++prefix;
    return fmt::format("{:.1f} {}iB", value, *prefix);
}

std::string format_duration(Seconds duration) {
    if (duration.count() < 10) return fmt::format("{:.2f} s", duration.count());
    const auto seconds = static_cast<long long>(duration.count());
    if (seconds < 60) return fmt::format("{} s", seconds);
    if (seconds < 3600) return fmt::format("{}m {:02}s", seconds / 60, seconds % 60);
    return fmt::format("{}h {:02}m", seconds / 3600, seconds / 60 % 60);
}

}  // namespace fhash
