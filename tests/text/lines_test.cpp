#include "text/lines.hpp"

#include "base/limits.hpp"
#include "support/catch.hpp"

namespace fhash::test {
namespace {

using namespace std::string_literals;

/// The lines, with a "|" after each that was terminated.
std::string lines_of(const std::string& content, char terminator = '\n') {
    Input input = Input::from_memory("text", content);
    LineReader reader(input, terminator);
    std::string lines;
    while (const auto line = reader.next()) lines.append(line->text) += line->terminated ? "|" : "";
    return lines;
}

std::string utf16_bytes(std::u16string_view text, bool big_endian) {
    std::string bytes(2 * text.size(), '\0');
    for (std::size_t i = 0; i < text.size(); ++i) {
        bytes[2 * i + (big_endian ? 0 : 1)] = static_cast<char>(text[i] >> 8);
        bytes[2 * i + (big_endian ? 1 : 0)] = static_cast<char>(text[i]);
    }
    return bytes;
}

constexpr std::size_t units_per_block = Input::block_size / 2;

}  // namespace

TEST_CASE("lines keep all their bytes but the terminator and a byte order mark") {
    CHECK(lines_of("").empty());
    CHECK(lines_of("\xef\xbb\xbf").empty());
    CHECK(lines_of("\n\n") == "||");
    CHECK(lines_of("\xef\xbb\xbfx\r\n\xff") == "x\r|\xff");
    CHECK(lines_of("a\0b\0\n\0"s, '\0') == "a|b|\n|");
    CHECK(lines_of("\xff\xfe\0"s, '\0') == "\xff\xfe|");
}

TEST_CASE("a block may end at any byte of a line") {
    const std::string tail = "\nab\r\n\nc";
    for (std::size_t at = 0; at <= tail.size(); ++at) {
        const std::string filler(Input::block_size - at, 'x');
        CAPTURE(at);
        CHECK((lines_of(filler + tail) == filler + "|ab\r||c"));
    }
}

TEST_CASE("a line may span several blocks, up to its limit") {
    const std::string longest(limits::line_length, 'x');
    CHECK((lines_of("a\n" + longest + "\nb") == "a|" + longest + "|b"));
    CHECK(contains(failure_of([&] { lines_of("a\n" + longest + "x\n"); }), "line 2 is longer"));
}

TEST_CASE("UTF-16 is recognised with or without a byte order mark") {
    for (const bool big_endian : {false, true}) {
        CAPTURE(big_endian);
        CHECK(lines_of(utf16_bytes(u"\ufeff\u20ac\n", big_endian)) == "\xe2\x82\xac|");
        CHECK(lines_of(utf16_bytes(u"ab\u010a\n", big_endian)) == "ab\xc4\x8a|");
    }
}

TEST_CASE("a block may end at any unit of UTF-16, even within a surrogate pair") {
    const std::u16string tail = u"\u00e9\r\n\U0001f41f";
    for (const bool big_endian : {false, true}) {
        for (std::size_t at = 0; at <= tail.size(); ++at) {
            const std::size_t filler = units_per_block - at;
            CAPTURE(big_endian, at);
            CHECK((lines_of(utf16_bytes(std::u16string(filler, u'x') + tail, big_endian)) ==
                   std::string(filler, 'x') + "\xc3\xa9\r|\xf0\x9f\x90\x9f"));
        }
    }
}

TEST_CASE("damaged UTF-16 is refused wherever the block ends") {
    const std::string high = "\x3d\xd8";
    const std::string low = "\x1f\xdc";
    const std::string tails[] = {"x", high, low, high + "x\0"s, high + high + low};
    for (const std::size_t filler : {std::size_t{2}, units_per_block - 1, units_per_block}) {
        const std::string start = utf16_bytes(std::u16string(filler, u'x'), false);
        for (const std::string& tail : tails) {
            CAPTURE(filler, tail);
            CHECK(contains(failure_of([&] { lines_of(start + tail); }), "UTF-16"));
        }
    }
}

}  // namespace fhash::test
