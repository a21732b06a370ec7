#pragma once

#include <memory>

#include "lists/list_algorithms.hpp"
#include "lists/list_lines.hpp"

namespace fhash {

/// What the dialects of one list share.
struct ListState {
    ListLines& lines;
    ListAlgorithms& algorithms;
};

/// Either begins a comment.
constexpr std::string_view comment_marks = "#;";

inline bool is_marked(std::string_view line) {
    return without_leading_blanks(line).substr(0, 1).find_first_of(comment_marks) == 0;
}

/// A parser for one list format. A list may mix formats, so each line is offered to the dialects
/// in turn until one accepts it.
class Dialect {
public:
    /// A file's record, nothing for a heading, or an error.
    using Parsed = Result<std::optional<Listed>>;

    explicit Dialect(ListState list) : lines_(list.lines), algorithms_(list.algorithms) {}
    Dialect(const Dialect&) = delete;
    virtual ~Dialect() = default;

    /// Nothing if the line is not of this dialect. May consume further lines.
    virtual std::optional<Parsed> parse(ListLines::Line line) = 0;
    /// Is offered first a line that begins with "#" or ";", since a name may begin so too.
    virtual std::optional<Parsed> parse_marked(ListLines::Line /*line*/) { return std::nullopt; }
    /// After the last line: the next of the records that it has held back.
    virtual std::optional<Listed> next_held() { return std::nullopt; }

protected:
    static Parsed heading() { return std::optional<Listed>(); }
    static Parsed joined_line() { return Error{0, "a checksum line has run into this comment"}; }
    static Parsed damaged_start() {
        return Error{0, "is a checksum line whose first digit, letter or blank is damaged"};
    }

    /// `file` with one more checksum, given as a Digest or as text.
    template <class Value>
    Parsed with_checksum(Listed file, std::string_view tag, const Value& digest) {
        if (auto error = algorithms_.add(tag, digest, file)) return std::move(*error);
        return std::optional(std::move(file));
    }

    ListLines& lines_;
    ListAlgorithms& algorithms_;
};

// list_reader.cpp has the table of these.
std::unique_ptr<Dialect> untagged_dialect(ListState list);
std::unique_ptr<Dialect> prefixed_dialect(ListState list);
std::unique_ptr<Dialect> tagged_dialect(ListState list);
std::unique_ptr<Dialect> md5deep_dialect(ListState list);
std::unique_ptr<Dialect> gpg_dialect(ListState list);
std::unique_ptr<Dialect> hashdeep_dialect(ListState list);
std::unique_ptr<Dialect> powershell_dialect(ListState list);
std::unique_ptr<Dialect> certutil_dialect(ListState list);
std::unique_ptr<Dialect> known_sfv_dialect(ListState list);
std::unique_ptr<Dialect> sfv_dialect(ListState list);
std::unique_ptr<Dialect> debian_dialect(ListState list);
std::unique_ptr<Dialect> gentoo_dialect(ListState list);
std::unique_ptr<Dialect> comment_dialect(ListState list);
std::unique_ptr<Dialect> heading_dialect(ListState list);

}  // namespace fhash
