#include "text/json_stream.hpp"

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
    throw Failure(input_.name() + ": line " + std::to_string(line_) + ", byte " +
                  std::to_string(block_end_ - rest_.size()) + ": " + problem);
}

void JsonStream::fail_cut_short() const { fail("ends too soon; it has been cut short"); }

bool JsonStream::refill() {
    if (rest_.empty()) {
        rest_ = blocks_.next();
        block_end_ += rest_.size();
    }
    return !rest_.empty();
}

bool JsonStream::skip_space() {
    for (std::size_t skipped = 0; refill(); rest_.remove_prefix(1)) {
        if (!is_space(rest_.front())) return true;
        if (rest_.front() == '\n') ++line_;
        if (++skipped > limits::line_length) fail("too much white space");
    }
    return false;
}

bool JsonStream::accept(char c) {
    if (!skip_space()) fail_cut_short();
    if (rest_.front() != c) return false;
    rest_.remove_prefix(1);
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
    joined_.clear();
    ValueScanner scanner;
    std::string_view part;
    while (!scanner.ended) {
        joined_ += part;
        if (!refill()) fail_cut_short();
        part = rest_.substr(0, scanner.scan(rest_));
        rest_.remove_prefix(part.size());
        line_ += std::exchange(scanner.newlines, 0);
        if (scanner.too_deep)
            fail("nested deeper than " + std::to_string(limits::json_depth) + " levels");
        if (joined_.size() + part.size() > limit)
            fail("a value is longer than " + format_size(limit));
        // The parser would take a NUL for the end, and overlook what follows.
        if (part.find('\0') != std::string_view::npos) fail("holds a NUL byte");
    }
    return joined_.empty() ? part : std::string_view(joined_.append(part));
}

void JsonStream::expect_end() {
    if (skip_space()) fail("more follows the end of the document");
}

}  // namespace fhash
