#include "text/lines.hpp"

#include "base/limits.hpp"
#include "base/units.hpp"

namespace fhash {

LineReader::LineReader(Input& input, char terminator)
    : input_(input), blocks_(input, terminator != '\0'), terminator_(terminator) {}

std::optional<LineReader::Line> LineReader::next() {
    joined_.clear();
    while (true) {
        if (rest_.empty()) rest_ = blocks_.next();
        if (rest_.empty()) {
            if (joined_.empty()) return std::nullopt;
            ++number_;
            return Line{joined_, false};
        }
        const std::size_t end = rest_.find(terminator_);
        const std::string_view part = rest_.substr(0, end);
        if (joined_.size() + part.size() > limits::line_length) {
            throw Failure(input_.name() + ": line " + std::to_string(number_ + 1) +
                          " is longer than " + format_size(limits::line_length));
        }
        rest_.remove_prefix(std::min(part.size() + 1, rest_.size()));
        if (end == std::string_view::npos) {
            joined_ += part;
            continue;
        }
        ++number_;
        return Line{joined_.empty() ? part : std::string_view(joined_.append(part)), true};
    }
}

std::vector<std::string> read_lines(const std::string& path, char terminator, std::size_t limit) {
    Input input(path);
    LineReader reader(input, terminator);
    std::vector<std::string> lines;
    std::size_t size = 0;
    while (auto line = reader.next()) {
        if ((size += line->text.size() + 1) > limit)
            throw Failure(input.name() + ": is longer than " + format_size(limit));
        if (terminator == '\n' && line->text.ends_with('\r')) line->text.remove_suffix(1);
        if (terminator == '\n' && reader.number() == 1 && !line->terminated &&
            line->text.find('\r') != std::string_view::npos)
            throw Failure(input.name() + ": lines end in CR alone; save it with LF or CRLF");
        if (line->text.find('\0') != std::string_view::npos) {
            throw Failure(input.name() + ": line " + std::to_string(reader.number()) +
                          " holds a NUL byte");
        }
        if (!line->text.empty()) lines.emplace_back(line->text);
    }
    return lines;
}

}  // namespace fhash
