#pragma once

#include "base/notice.hpp"
#include "base/text.hpp"
#include "text/lines.hpp"

namespace fhash {

/// The lines of a checksum list that say something, whether they end in LF, CRLF, CR or NUL.
/// Of a PGP clear-signed list, only those of the body.
class ListLines {
public:
    using Line = LineReader::Line;

    ListLines(Input& input, Notify notify);

    /// Valid until the next call.
    std::optional<Line> next();
    /// The next call gives the last line again.
    void put_back() { repeat_ = true; }
    std::uint64_t number() const { return reader_.number(); }

    /// Reports an error. A file of junk does not get a message for every line.
    void complain(std::uint64_t line, std::string_view problem);
    void note(std::string_view text) const;
    bool is_damaged() const { return complaints_ > 0; }

private:
    enum class Part { unsigned_list, outside, armour_headers, body, signature };

    /// Follows the frame of a clear-signed message, and takes away a body line's dash escape.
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
    std::uint64_t complaints_ = 0;
    std::uint64_t lines_outside_ = 0;
    std::uint64_t first_outside_ = 0;
};

}  // namespace fhash
