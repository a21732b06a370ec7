#pragma once

#include <optional>

#include "entry/entry.hpp"
#include "manifest/header.hpp"
#include "text/json_stream.hpp"

namespace fhash {

/// Whether the input is JSON rather than a checksum list.
bool looks_like_manifest(Input& input);

/// Streams a manifest from its beginning, in any JSON layout and key order. Anything wrong with it
/// throws a Failure with the position; it is known to be whole only once next() has ended.
class ManifestReader {
public:
    explicit ManifestReader(Input& input);

    const Header& header() const { return header_; }
    /// In order.
    std::optional<Entry> next();
    /// How many next() has given.
    std::uint64_t count() const { return count_; }

private:
    void read_header(Input& input);
    void seek_entries(Input& input);
    void read_ending();

    std::optional<JsonStream> stream_;
    Header header_;
    bool header_follows_ = false;  // some of it stands after the entries
    std::optional<std::uint64_t> declared_count_;
    std::uint64_t count_ = 0;
    Entry previous_;
    bool ended_ = false;
};

}  // namespace fhash
