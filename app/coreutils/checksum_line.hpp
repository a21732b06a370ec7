// Checksum lines as GNU writes and parses them, which is far stricter than `fhash verify`.
#pragma once

#include "app/coreutils/invocation.hpp"

namespace fhash::coreutils {

/// The line includes its terminator.
std::string checksum_line(const Invocation& invocation, const std::string& name,
                          const Digest& digest);

struct ListedFile {
    std::string name;
    Digest digest;
    const Algorithm* algorithm;
};

/// Use one parser for the whole run, since the first untagged line sets the style for every list.
class ChecksumLineParser {
public:
    explicit ChecksumLineParser(const Algorithm& algorithm) : algorithm_(algorithm) {}

    /// Nothing if the line, given without its terminator, is malformed.
    std::optional<ListedFile> parse(std::string_view line);

private:
    /// Whether a space or * comes between the separator and the name.
    enum class Style { unknown, marked, unmarked };

    std::optional<ListedFile> parse_tagged(std::string_view after_tag) const;
    std::optional<ListedFile> parse_untagged(std::string_view line);

    const Algorithm& algorithm_;
    Style style_ = Style::unknown;
};

}  // namespace fhash::coreutils
