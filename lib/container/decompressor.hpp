#pragma once

#include "pipeline/file_reader.hpp"

namespace fhash {

enum class Compression { none, gzip, xz, zstd, bzip2 };

/// By a file's first ten bytes.
Compression compression_of(std::string_view start);

/// Gives what a file holds that compression_of() knows. Damage throws a Failure, at the
/// latest when the end is reached.
class Decompressor {
public:
    /// The file must outlive it. `name` is for messages.
    Decompressor(ReadContext& context, const OpenFile& file, std::string name);
    Decompressor(const Decompressor&) = delete;

    /// Fills the buffer, unless the content ends first.
    std::size_t read(std::span<std::uint8_t> buffer) { return read_(buffer); }

private:
    /// Empty at the end.
    Bytes next_input();
    void start_gzip();
    void start_libarchive(Compression compression);

    std::string name_;
    FileReader reader_;
    Bytes unread_;
    std::function<std::size_t(std::span<std::uint8_t>)> read_;
};

}  // namespace fhash
