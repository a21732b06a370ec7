#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "text/text_blocks.hpp"

namespace fhash {

/// Cuts an Input into lines of bounded length, however it was saved: with or without a byte order
/// mark, in UTF-8 (or any bytes) or in UTF-16, which comes out as UTF-8.
class LineReader {
public:
    struct Line {
        std::string_view text;  // without its terminator; a CR before that is still there
        bool terminated;
    };

    /// A terminator of NUL also turns the handling of encodings off.
    explicit LineReader(Input& input, char terminator = '\n');

    /// Valid until the next call. Throws a Failure for a line that is too long.
    std::optional<Line> next();
    /// The number of the last line returned, counting from 1.
    std::uint64_t number() const { return number_; }

private:
    Input& input_;
    TextBlocks blocks_;
    char terminator_;
    std::string_view rest_;
    std::string joined_;
    std::uint64_t number_ = 0;
};

/// The non-empty lines of a file of names or patterns, each without a CR at its end. Throws a
/// Failure as soon as the file is longer than `limit`.
std::vector<std::string> read_lines(const std::string& path, char terminator,
                                    std::size_t limit = SIZE_MAX);

}  // namespace fhash
