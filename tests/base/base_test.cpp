#include "base/path.hpp"
#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "base/units.hpp"
#include "support/catch.hpp"

namespace fhash::test {

TEST_CASE("sizes are powers of 1024, and nothing else is a size") {
    const std::pair<const char*, std::uint64_t> sizes[] = {
        {"4096", 4096}, {"010", 10},          {"4K", 4096},  {"4k", 4096}, {"4KiB", 4096},
        {"4kb", 4096},  {"1.5G", 3ULL << 29}, {"0.001K", 1}, {"7B", 7}};
    for (const auto& [text, size] : sizes) CHECK(*parse_size(text) == size);
    for (const char* text : {"", "K", "-1", "+1", "1.5", "4 K", "4Ki", "4KK", "1.2.3M", "0x10",
                             "1e3", "8192P", "18446744073709551616"}) {
        INFO(text);
        CHECK(!parse_size(text));
    }
}

TEST_CASE("durations") {
    CHECK(parse_duration("90s")->count() == 90);
    CHECK(parse_duration("1.5h")->count() == 5400);
    CHECK(!parse_duration("2 hours"));
    CHECK(format_duration(Seconds(7800)) == "2h 10m");
    CHECK(format_size(1048575) == "1.0 MiB");
}

TEST_CASE("sizes and durations are rounded and padded") {
    const std::pair<std::uint64_t, std::string> sizes[] = {{0, "0 B"},
                                                           {1023, "1023 B"},
                                                           {1280, "1.2 KiB"},
                                                           {1792, "1.8 KiB"},
                                                           {UINT64_MAX, "16.0 EiB"}};
    for (const auto& [size, text] : sizes) CHECK(format_size(size) == text);
    const std::pair<double, std::string> durations[] = {
        {0, "0.00 s"}, {0.125, "0.12 s"}, {59.9, "59 s"}, {185, "3m 05s"}, {360'060, "100h 01m"}};
    for (const auto& [seconds, text] : durations) CHECK(format_duration(Seconds(seconds)) == text);
}

TEST_CASE("any time that a file can have survives as text") {
    CHECK(Timestamp{951'782'400, 5}.to_nanoseconds() == "2000-02-29T00:00:00.000000005Z");
    CHECK((Timestamp::parse("1970-01-01T01:30:00+01:30") == Timestamp{}));
    CHECK(Timestamp{-1, 0}.to_seconds() == "1969-12-31T23:59:59Z");
    CHECK(Timestamp{253'402'300'800, 0}.to_seconds() == "10000-01-01T00:00:00Z");
    CHECK(Timestamp{-62'167'219'200, 0}.to_seconds() == "0000-01-01T00:00:00Z");
    CHECK(Timestamp{-62'167'219'201, 7}.to_nanoseconds() == "-0001-12-31T23:59:59.000000007Z");
    for (std::int64_t seconds = INT64_MAX; seconds != 0; seconds = seconds / 3) {
        for (const Timestamp time : {Timestamp{seconds, 999'999'999}, Timestamp{-seconds - 1, 0}}) {
            INFO(time.to_nanoseconds());
            CHECK((Timestamp::parse(time.to_nanoseconds()) == time));
        }
    }
    CHECK(Timestamp::parse("1970-01-01T00:00:01.5Z").value_or(Timestamp{}).nanoseconds ==
          500'000'000);
    for (const char* text :
         {"", "2026-02-29T00:00:00Z", "2026-01-01T24:00:00Z", "2026-01-01 00:00:00Z",
          "2026-01-01T00:00:00", "2026-01-01T00:00:00.Z", "999999999999-01-01T00:00:00Z",
          "2026-01-01T00:00:0xZ", "2026-01-01T00:00:00.1234567890Z", "2026-01-01T00:00:00.1-Z"}) {
        INFO(text);
        CHECK(!Timestamp::parse(text));
    }
}

TEST_CASE("printable text keeps letters and escapes everything that a terminal would obey") {
    CHECK(printable("caf\xc3\xa9 \xf0\x9f\x90\x9f") == "caf\xc3\xa9 \xf0\x9f\x90\x9f");
    CHECK(printable("a\\n\n\x1b\x7f") == R"(a\\n\n\x1b\x7f)");
    CHECK(printable("\xc2\x9b\xe2\x80\xa8") == R"(\xc2\x9b\xe2\x80\xa8)");
    for (const char* bytes : {"\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82", "\x80"})
        CHECK(!is_utf8(bytes));
}

TEST_CASE("paths") {
    CHECK(std::string(parent_path("/a")) == "/");
    CHECK(std::string(parent_path("a//b/")) == "a");
    CHECK(std::string(parent_path("a")) == ".");
    CHECK(is_within("/a/b", "/a"));
    CHECK(!is_within("/ab", "/a"));
    CHECK(is_plain_relative("..a/b.."));
    for (const char* path : {"", "/a", "a/", "a//b", "./a", "a/../b"})
        CHECK(!is_plain_relative(path));
}

}  // namespace fhash::test
