#pragma once

#include <string>

#include "base/limits.hpp"
#include "text/text_blocks.hpp"

namespace fhash {

/// Steps through the outer levels of a JSON document and cuts out whole values for the parser.
/// So a document of any size is read in little memory, at the reader's pace, and the parser never
/// sees a value that is too long or too deep. Any failure throws, with the position.
class JsonStream {
public:
    explicit JsonStream(Input& input) : input_(input), blocks_(input) {}

    /// Skips white space, and takes `c` if that comes next.
    bool accept(char c);
    void expect(char c);
    /// Between the items of an object or array: false, once past `closer`.
    bool next_item(char closer, bool is_first);
    /// A key and its colon.
    std::string key();
    /// The text of the next value, not yet validated. Valid until the next call.
    std::string_view value(std::size_t limit = limits::line_length);
    bool is_at(char c) { return skip_space() && rest().starts_with(c); }
    bool at_end() { return !skip_space(); }
    void expect_end();

    /// The text up to and including the last `separator` that comes within about `size` bytes, less
    /// the separator's last `overlap` bytes; "" if there is none. It is not looked at, and its
    /// lines are not counted.
    std::string_view take_through(std::string_view separator, std::size_t overlap,
                                  std::size_t size);
    void count_lines(std::uint64_t count) { place_.line += count; }
    void skip_byte();
    /// Goes to the next occurrence of `text`, or else to the end and returns false.
    bool skip_to(std::string_view text);

    struct Place {
        std::uint64_t offset = 0;
        std::uint64_t line = 1;
    };

    Place place() const { return place_; }
    /// Keeps the text from `offset` on, so that go_back() can return to any place in it.
    void keep_from(std::uint64_t offset) { kept_from_ = offset; }
    void go_back(Place place) { place_ = place; }

    /// The document is malformed, as opposed to unreadable.
    class Malformed : public Failure {
    public:
        using Failure::Failure;
    };

    [[noreturn]] void fail(const std::string& problem) const;

private:
    /// False at the end of the input.
    bool skip_space();
    std::string_view rest() const {
        return std::string_view(buffer_).substr(place_.offset - buffer_offset_);
    }
    /// Adds a block to rest(). False at the end of the input.
    bool read_more();
    [[noreturn]] void fail_cut_short();

    Input& input_;
    TextBlocks blocks_;
    std::string buffer_;
    std::uint64_t buffer_offset_ = 0;
    std::uint64_t kept_from_ = UINT64_MAX;
    Place place_;
};

}  // namespace fhash
