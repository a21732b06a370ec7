#include "text/json_stream.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/units.hpp"

namespace fhash {
namespace {

constexpr bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

/// Finds where a value ends, across any number of blocks.
class ValueScanner {
public:
    /// How much of `text` belongs to the value.
    std::size_t scan(std::string_view text) {
        std::size_t at = 0;
        while (at < text.size() && !ended && !too_deep) {
            at += in_string_ ? scan_string(text.substr(at)) : scan_outside(text[at]);
        }
        return at;
    }

    bool ended = false;
    bool too_deep = false;
    std::uint64_t newlines = 0;

private:
    std::size_t scan_string(std::string_view text) {
        if (std::exchange(escaped_, false)) return 1;
        std::size_t at = 0;
        while (at < text.size() && text[at] != '"' && text[at] != '\\') ++at;
        if (at == text.size()) return at;
        in_string_ = escaped_ = text[at] == '\\';
        ended = !in_string_ && depth_ == 0;
        return at + 1;
    }

    std::size_t scan_outside(char c) {
        const bool closes = c == '}' || c == ']';
        if (depth_ == 0 && (closes || c == ',' || is_space(c))) {
            ended = true;  // a number or a word, which this is no part of
            return 0;
        }
        in_string_ = c == '"';
        if (c == '{' || c == '[') too_deep = ++depth_ > limits::json_depth;
        if (closes) ended = --depth_ == 0;
        if (c == '\n') ++newlines;
        return 1;
    }

    std::size_t depth_ = 0;
    bool in_string_ = false;
    bool escaped_ = false;
};

}  // namespace

void JsonStream::fail(const std::string& problem) const {
    throw Malformed(input_.name() + ": line " + std::to_string(place_.line) + ", byte " +
                    std::to_string(place_.offset) + ": " + problem);
}

void JsonStream::fail_cut_short() {
    place_.offset += rest().size();
    fail("ends too soon; it has been cut short");
}

bool JsonStream::read_more() {
    const std::size_t unneeded = std::min(kept_from_, place_.offset) - buffer_offset_;
    if (unneeded >= buffer_.size() / 2) {
        buffer_.erase(0, unneeded);
        buffer_offset_ += unneeded;
    }
    const std::string_view block = blocks_.next();
    buffer_ += block;
    return !block.empty();
}

bool JsonStream::skip_space() {
    for (std::size_t skipped = 0; !rest().empty() || read_more(); ++place_.offset) {
        if (!is_space(rest().front())) return true;
        if (rest().front() == '\n') ++place_.line;
        if (++skipped > limits::line_length) fail("too much white space");
    }
    return false;
}

bool JsonStream::accept(char c) {
    if (!skip_space()) fail_cut_short();
    if (rest().front() != c) return false;
    ++place_.offset;
    return true;
}

void JsonStream::expect(char c) {
    if (!accept(c)) fail(std::string("expected '") + c + "'");
}

bool JsonStream::next_item(char closer, bool is_first) {
    if (accept(closer)) return false;
    if (!is_first) expect(',');
    return true;
}

std::string JsonStream::key() {
    const auto parsed = nlohmann::json::parse(value(), nullptr, false);
    if (!parsed.is_string()) fail("expected a key");
    expect(':');
    return parsed.get<std::string>();
}

std::string_view JsonStream::value(std::size_t limit) {
    skip_space();
    ValueScanner scanner;
    std::size_t size = 0;
    const auto refuse = [&](const std::string& problem) {
        place_.offset += size;
        fail(problem);
    };
    while (!scanner.ended) {
        if (size == rest().size() && !read_more()) fail_cut_short();
        const std::string_view unseen = rest().substr(size);
        const std::string_view part = unseen.substr(0, scanner.scan(unseen));
        size += part.size();
        place_.line += std::exchange(scanner.newlines, 0);
        if (scanner.too_deep)
            refuse("nested deeper than " + std::to_string(limits::json_depth) + " levels");
        if (size > limit) refuse("a value is longer than " + format_size(limit));
        // The parser would take a NUL for the end, and overlook what follows.
        if (part.find('\0') != std::string_view::npos) refuse("holds a NUL byte");
    }
    const std::string_view text = rest().substr(0, size);
    place_.offset += size;
    return text;
}

std::string_view JsonStream::take_through(std::string_view separator, std::size_t overlap,
                                          std::size_t size) {
    while (rest().size() < size && read_more()) {
    }
    const std::size_t last = rest().substr(0, size).rfind(separator);
    if (last == std::string_view::npos) return {};
    const std::string_view text = rest().substr(0, last + separator.size() - overlap);
    place_.offset += text.size();
    return text;
}

void JsonStream::skip_byte() {
    if (rest().empty() && !read_more()) return;
    if (rest().front() == '\n') ++place_.line;
    ++place_.offset;
}

bool JsonStream::skip_to(std::string_view text) {
    while (true) {
        const std::size_t found = rest().find(text);
        // The text may straddle two blocks.
        const std::size_t settled = rest().size() - std::min(rest().size(), text.size());
        const std::string_view skipped =
            rest().substr(0, found != std::string_view::npos ? found : settled);
        place_.line += std::count(skipped.begin(), skipped.end(), '\n');
        kept_from_ = place_.offset += skipped.size();
        if (found != std::string_view::npos) return true;
        if (!read_more()) return false;
    }
}

void JsonStream::expect_end() {
    if (skip_space()) fail("more follows the end of the document");
}

}  // namespace fhash
