#pragma once

#include <memory>

#include "manifest/header.hpp"
#include "text/json_stream.hpp"

namespace fhash {

/// All of a manifest that stands around its entries, in any JSON layout and key order.
class ManifestFrame {
public:
    /// Reads the header, and leaves the stream before the first entry.
    explicit ManifestFrame(Input& input);

    const Header& header() const { return header_; }
    /// A message if the header is known to be damaged, though it could be read; else "".
    const std::string& header_error() const { return header_error_; }
    JsonStream& stream() { return *stream_; }
    /// For when the stream is past the entries' closing bracket, and there were `count` of them.
    void read_ending(std::uint64_t count);

private:
    void read_header(Input& input);

    std::unique_ptr<JsonStream> stream_;
    Header header_;
    std::string header_error_;
    bool header_follows_ = false;  // some of it stands after the entries
    std::optional<std::uint64_t> declared_count_;
};

}  // namespace fhash
