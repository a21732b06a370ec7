#pragma once

#include "lists/list_dialect.hpp"

namespace fhash {

/// Streams any tool's checksum list from its beginning. A line that cannot be understood is
/// reported as an error and passed over; a list without any file throws a Failure at its end.
class ListReader {
public:
    /// `algorithm` is for digests that have no tag, and may be null.
    ListReader(Input& input, const Algorithm* algorithm, Notify notify);

    /// Neighbouring lines that give one file's digests by several algorithms come as one.
    std::optional<Listed> next();
    bool is_damaged() const { return lines_.is_damaged(); }

private:
    std::optional<Listed> next_record();
    Dialect::Parsed parse(ListLines::Line line);
    std::optional<Dialect::Parsed> parse_lone_digest(ListLines::Line line);

    std::string name_;
    ListLines lines_;
    ListAlgorithms algorithms_;
    std::array<std::unique_ptr<Dialect>, 5> dialects_;
    std::uint64_t lines_seen_ = 0;
    bool started_ = false;
    std::optional<Listed> ahead_;
};

}  // namespace fhash
