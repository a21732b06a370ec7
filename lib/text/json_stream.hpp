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
    void expect_end();

    [[noreturn]] void fail(const std::string& problem) const;

private:
    /// False at the end of the input.
    bool skip_space();
    bool refill();
    [[noreturn]] void fail_cut_short() const;

    Input& input_;
    TextBlocks blocks_;
    std::string_view rest_;
    std::string joined_;
    std::uint64_t line_ = 1;
    std::uint64_t block_end_ = 0;  // the offset at which rest_ ends
};

}  // namespace fhash
