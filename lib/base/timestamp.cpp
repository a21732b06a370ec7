#include "base/timestamp.hpp"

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

void append_padded(std::string& out, std::int64_t number, std::size_t width, char after) {
    const std::string digits = std::to_string(number);
    if (digits.size() < width) out.append(width - digits.size(), '0');
    out.append(digits) += after;
}

std::string date_and_time(std::int64_t seconds, char after) {
    const chrono::sys_seconds moment{chrono::seconds(seconds % era_seconds)};
    const auto midnight = chrono::floor<chrono::days>(moment);
    const chrono::year_month_day date(midnight);
    const chrono::hh_mm_ss time(moment - midnight);
    const std::int64_t year = static_cast<int>(date.year()) + seconds / era_seconds * era_years;

    std::string text = year < 0 ? "-" : "";
    text.reserve(32);
    append_padded(text, std::abs(year), 4, '-');
    append_padded(text, static_cast<unsigned>(date.month()), 2, '-');
    append_padded(text, static_cast<unsigned>(date.day()), 2, 'T');
    append_padded(text, time.hours().count(), 2, ':');
    append_padded(text, time.minutes().count(), 2, ':');
    append_padded(text, time.seconds().count(), 2, after);
    return text;
}

/// `text` is empty, or a point and one to nine digits.
std::optional<std::uint32_t> parse_fraction(std::string_view text) {
    if (text.empty()) return 0;
    if (text[0] != '.' || text.size() > 10) return std::nullopt;
    auto nanoseconds = parse_number<std::uint32_t>(text.substr(1));
    for (std::size_t size = text.size(); nanoseconds && size < 10; ++size) *nanoseconds *= 10;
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
    constexpr std::string_view shape = "-MM-DDThh:mm:ss";
    const auto zone = take_zone(text);
    const std::size_t year_end = text.find('-', 1);
    if (year_end == std::string_view::npos || !zone) return std::nullopt;
    const std::string_view rest = text.substr(year_end);
    if (rest.size() < shape.size()) return std::nullopt;

    bool valid = true;
    const auto field = [&](std::size_t at, unsigned limit) {
        const unsigned value = parse_number<unsigned>(rest.substr(at + 1, 2)).value_or(limit);
        valid &= rest[at] == shape[at] && value < limit;
        return value;
    };
    const chrono::month month(field(0, 13));
    const chrono::day day(field(3, 32));
    const std::int64_t time = field(6, 24) * 3600 + field(9, 60) * 60 + field(12, 60);
    const auto year = parse_number<std::int64_t>(text.substr(0, year_end));
    const auto nanoseconds = parse_fraction(rest.substr(shape.size()));
    if (!valid || !year || !nanoseconds) return std::nullopt;

    const auto date = chrono::year(static_cast<int>(*year % era_years)) / month / day;
    if (!date.ok()) return std::nullopt;
    const auto midnight = chrono::sys_seconds(chrono::sys_days(date)).time_since_epoch().count();
    // Counting from near zero lets the two ends of the range through without overflow.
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
    return Timestamp{seconds, *nanoseconds};
}

std::string Timestamp::to_seconds() const { return date_and_time(seconds, 'Z'); }

std::string Timestamp::to_nanoseconds() const {
    std::string text = date_and_time(seconds, '.');
    append_padded(text, nanoseconds, 9, 'Z');
    return text;
}

Timestamp creation_time() {
    const char* const fixed = std::getenv("SOURCE_DATE_EPOCH");
    if (fixed == nullptr || *fixed == '\0') return {Timestamp::now().seconds, 0};
    const auto seconds = parse_number<std::int64_t>(fixed);
    if (!seconds) throw Failure("SOURCE_DATE_EPOCH is not a whole number of seconds");
    return {*seconds, 0};
}

double Timestamp::seconds_since(Timestamp earlier) const {
    return static_cast<double>(seconds) - static_cast<double>(earlier.seconds) +
           (static_cast<double>(nanoseconds) - earlier.nanoseconds) / 1e9;
}

}  // namespace fhash
