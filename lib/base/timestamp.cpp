#include "base/timestamp.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cstdlib>
#include <ctime>

#include "base/error.hpp"
#include "base/text.hpp"

namespace fhash {
namespace {

namespace chrono = std::chrono;

// std::chrono's calendar ends in the year 32767, but it repeats every 400 years.
constexpr std::int64_t era_years = 400;
constexpr std::int64_t era_seconds = 146'097LL * 86'400;

/// A fixed-width decimal field of the text form.
struct Field {
    std::size_t offset;
    std::size_t digits;
};

// Every manifest entry has a timestamp, so these fields are read and written in place.
constexpr std::string_view seconds_layout = "0000-00-00T00:00:00Z";
constexpr std::string_view nanoseconds_layout = "0000-00-00T00:00:00.000000000Z";
constexpr Field year_field{0, 4};
constexpr Field month_field{5, 2};
constexpr Field day_field{8, 2};
constexpr Field hour_field{11, 2};
constexpr Field minute_field{14, 2};
constexpr Field second_field{17, 2};
constexpr Field nanosecond_field{20, 9};

void write_field(char* text, Field field, std::uint32_t value) {
    for (std::size_t i = field.digits; i-- > 0; value /= 10)
        text[field.offset + i] = static_cast<char>('0' + value % 10);
}

/// Clears `valid` unless `digits`, at most nine, are all decimal digits.
std::uint32_t read_digits(std::string_view digits, bool& valid) {
    std::uint32_t value = 0;
    for (const char c : digits) {
        const auto digit = static_cast<std::uint32_t>(c - '0');
        valid &= digit < 10;
        value = value * 10 + digit;
    }
    return value;
}

std::string format_timestamp(Timestamp moment, std::string_view layout) {
    const chrono::sys_seconds in_era{chrono::seconds(moment.seconds % era_seconds)};
    const auto midnight = chrono::floor<chrono::days>(in_era);
    const chrono::year_month_day date(midnight);
    const auto time = static_cast<std::uint32_t>((in_era - midnight).count());
    const std::int64_t year =
        static_cast<int>(date.year()) + moment.seconds / era_seconds * era_years;

    std::string text(layout);
    char* const out = text.data();
    write_field(out, month_field, static_cast<unsigned>(date.month()));
    write_field(out, day_field, static_cast<unsigned>(date.day()));
    write_field(out, hour_field, time / 3600);
    write_field(out, minute_field, time / 60 % 60);
    write_field(out, second_field, time % 60);
    if (layout.size() == nanoseconds_layout.size())
        write_field(out, nanosecond_field, moment.nanoseconds);
    if (year >= 0 && year <= 9999) {
        write_field(out, year_field, static_cast<std::uint32_t>(year));
    } else {
        text.replace(0, year_field.digits,
                     fmt::format("{}{:04}", year < 0 ? "-" : "", std::abs(year)));
    }
    return text;
}

/// `text` is empty, or a point and one to nine digits.
std::uint32_t read_fraction(std::string_view text, bool& valid) {
    if (text.empty()) return 0;
    valid &= text[0] == '.' && text.size() > 1 && text.size() <= 1 + nanosecond_field.digits;
    const std::string_view digits = text.substr(1, nanosecond_field.digits);
    std::uint32_t nanoseconds = read_digits(digits, valid);
    for (std::size_t size = digits.size(); size < nanosecond_field.digits; ++size)
        nanoseconds *= 10;
    return nanoseconds;
}

/// Takes "Z" or "+hh:mm" off the end, and gives its seconds ahead of UTC.
std::optional<std::int64_t> take_zone(std::string_view& text) {
    const std::string_view zone =
        text.substr(text.size() - std::min<std::size_t>(text.size(), text.ends_with('Z') ? 1 : 6));
    text.remove_suffix(zone.size());
    if (zone == "Z") return 0;
    if (zone.size() != 6 || (zone[0] != '+' && zone[0] != '-') || zone[3] != ':')
        return std::nullopt;
    const auto hours = parse_number<unsigned>(zone.substr(1, 2));
    const auto minutes = parse_number<unsigned>(zone.substr(4));
    if (!hours || !minutes) return std::nullopt;
    return (zone[0] == '+' ? 60 : -60) * std::int64_t{*hours * 60 + *minutes};
}

}  // namespace

Timestamp Timestamp::now() {
    timespec time{};
    clock_gettime(CLOCK_REALTIME, &time);
    return {time.tv_sec, static_cast<std::uint32_t>(time.tv_nsec)};
}

std::optional<Timestamp> Timestamp::parse(std::string_view text) {
    constexpr std::size_t month_to_second = std::string_view("-MM-DDThh:mm:ss").size();
    const auto zone = take_zone(text);
    const std::size_t year_end = text.find('-', 1);
    if (year_end == std::string_view::npos || !zone) return std::nullopt;
    const std::string_view rest = text.substr(year_end);
    if (rest.size() < month_to_second) return std::nullopt;

    bool valid = true;
    const auto read_field = [&](Field field, unsigned limit) {
        const std::size_t at = field.offset - year_field.digits;
        const unsigned value = read_digits({&rest[at], field.digits}, valid);
        valid &= rest[at - 1] == seconds_layout[field.offset - 1] && value < limit;
        return value;
    };
    const chrono::month month(read_field(month_field, 13));
    const chrono::day day(read_field(day_field, 32));
    const std::int64_t time = read_field(hour_field, 24) * 3600 +
                              read_field(minute_field, 60) * 60 + read_field(second_field, 60);
    const std::uint32_t nanoseconds = read_fraction(rest.substr(month_to_second), valid);
    const auto year = parse_number<std::int64_t>(text.substr(0, year_end));
    if (!valid || !year) return std::nullopt;

    const auto date = chrono::year(static_cast<int>(*year % era_years)) / month / day;
    if (!date.ok()) return std::nullopt;
    const auto midnight = chrono::sys_seconds(chrono::sys_days(date)).time_since_epoch().count();
    // Split into eras and seconds so that the extremes of int64 do not overflow on the way.
    const std::int64_t within = midnight + time - *zone;
    std::int64_t eras = *year / era_years + within / era_seconds;
    std::int64_t seconds = within % era_seconds;
    if (eras > 0 && seconds < 0) {
        --eras;
        seconds += era_seconds;
    }
    if (__builtin_mul_overflow(eras, era_seconds, &eras) ||
        __builtin_add_overflow(eras, seconds, &seconds)) {
        return std::nullopt;
    }
    return Timestamp{seconds, nanoseconds};
}

std::string Timestamp::to_seconds() const { return format_timestamp(*this, seconds_layout); }

std::string Timestamp::to_nanoseconds() const {
    return format_timestamp(*this, nanoseconds_layout);
}

Timestamp creation_time() {
    const char* const fixed = std::getenv("SOURCE_DATE_EPOCH");
    if (fixed == nullptr || *fixed == '\0') return Timestamp::now();
    const auto seconds = parse_number<std::int64_t>(fixed);
    if (!seconds) throw Failure("SOURCE_DATE_EPOCH is not a whole number of seconds");
    return {*seconds, 0};
}

double Timestamp::seconds_since(Timestamp earlier) const {
    return static_cast<double>(seconds) - static_cast<double>(earlier.seconds) +
           (static_cast<double>(nanoseconds) - earlier.nanoseconds) / 1e9;
}

}  // namespace fhash
