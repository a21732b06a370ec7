#pragma once

#include <memory>

#include "lists/list_algorithms.hpp"
#include "lists/list_lines.hpp"

namespace fhash {

/// A parser for one list format. A list may mix formats, so each line is offered to the dialects
/// in turn until one accepts it.
class Dialect {
public:
    /// A file's record, nothing for a heading, or an error.
    using Parsed = Result<std::optional<Listed>>;

    Dialect(ListLines& lines, ListAlgorithms& algorithms)
        : lines_(lines), algorithms_(algorithms) {}
    Dialect(const Dialect&) = delete;
    virtual ~Dialect() = default;

    /// Nothing if the line is not of this dialect. May consume further lines.
    virtual std::optional<Parsed> parse(ListLines::Line line) = 0;

protected:
    static Parsed heading() { return std::optional<Listed>(); }

    /// `file` with one more checksum, given as a Digest or in hexadecimal.
    template <class Value>
    Parsed with_checksum(Listed file, std::string_view tag, const Value& digest) {
        if (auto error = algorithms_.add(tag, digest, file)) return std::move(*error);
        return std::optional(std::move(file));
    }

    ListLines& lines_;
    ListAlgorithms& algorithms_;
};

/// "DIGEST  name" and "DIGEST name".
std::unique_ptr<Dialect> untagged_dialect(ListLines& lines, ListAlgorithms& algorithms);
/// "TAG (name) = DIGEST", also as OpenSSL spaces it.
std::unique_ptr<Dialect> tagged_dialect(ListLines& lines, ListAlgorithms& algorithms);
std::unique_ptr<Dialect> hashdeep_dialect(ListLines& lines, ListAlgorithms& algorithms);
/// Get-FileHash, as a table, a list or CSV.
std::unique_ptr<Dialect> powershell_dialect(ListLines& lines, ListAlgorithms& algorithms);
std::unique_ptr<Dialect> certutil_dialect(ListLines& lines, ListAlgorithms& algorithms);

}  // namespace fhash
