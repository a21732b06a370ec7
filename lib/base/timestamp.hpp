#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace fhash {

/// A moment in UTC, over the whole range that a file system can hold.
struct Timestamp {
    std::int64_t seconds = 0;
    std::uint32_t nanoseconds = 0;

    static Timestamp now();
    /// RFC 3339, with up to nine decimals. The year may have any size and a minus sign.
    static std::optional<Timestamp> parse(std::string_view text);

    /// 2026-01-02T03:04:05Z
    std::string to_seconds() const;
    /// 2026-01-02T03:04:05.123456789Z
    std::string to_nanoseconds() const;
    double seconds_since(Timestamp earlier) const;

    auto operator<=>(const Timestamp&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// Now, or SOURCE_DATE_EPOCH where that is set.
Timestamp creation_time();

}  // namespace fhash
