#pragma once

#include "base/notice.hpp"
#include "base/text.hpp"
#include "text/lines.hpp"

namespace fhash {

/// Fewer are seldom a digest.
inline constexpr std::size_t md5_digits = 32;

/// A checksum list's lines, without the blank ones. They may end in LF, CRLF, CR or NUL.
/// For a PGP clear-signed list, only the lines of the signed text.
class ListLines {
public:
    using Line = LineReader::Line;

    /// Throws a Failure for a file that is not text.
    ListLines(Input& input, Notify notify);

    /// Valid until the next call.
    std::optional<Line> next();
    /// The same, passing over lines that begin with "#". One that stands for a digit is an error.
    std::optional<Line> next_uncommented();
    /// The next call gives the last line again.
    void put_back() { repeat_ = true; }
    std::uint64_t number() const { return reader_.number(); }

    /// Reports an error. A file of junk does not get a message for every line.
    void complain(std::uint64_t line, std::string_view problem);
    void warn(std::uint64_t line, std::string_view problem) const;
    /// A note on one line. After the first few, only -v shows them.
    void remark(std::uint64_t line, std::string_view text);
    void note(std::string_view text) const;
    bool is_damaged() const { return errors_ > 0; }

private:
    enum class Part { unsigned_list, outside, armour_headers, body, signature };

    /// Tracks the parts of a clear-signed message, and removes a body line's dash escape.
    bool is_content(std::string_view& text);
    void conclude();

    std::string name_;
    Notify notify_;
    Part part_;
    char terminator_;
    LineReader reader_;
    std::optional<Line> line_;
    bool repeat_ = false;
    bool ended_ = false;
    std::uint64_t errors_ = 0;
    std::uint64_t remarks_ = 0;
    std::uint64_t lines_outside_ = 0;
    std::uint64_t first_outside_ = 0;
};

}  // namespace fhash
