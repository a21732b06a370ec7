#include "container/decompressor.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

#include "container/libarchive.hpp"
#include "hash/tree_hash.hpp"

namespace fhash {
namespace {

struct Inflater : z_stream {
    Inflater() : z_stream{} {
        constexpr int gzip_only = MAX_WBITS + 16;
        if (inflateInit2(this, gzip_only) != Z_OK) throw std::bad_alloc();
    }
    Inflater(const Inflater&) = delete;
    ~Inflater() { inflateEnd(this); }

    bool is_between_members = false;
};

}  // namespace

Compression compression_of(std::string_view start) {
    using namespace std::string_view_literals;
    if (start.starts_with("\x1f\x8b\x08")) return Compression::gzip;
    if (start.starts_with("\xfd\x37zXZ\0"sv)) return Compression::xz;
    // pzstd begins with a skippable frame.
    if (start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("\x50\x2a\x4d\x18"))
        return Compression::zstd;
    if (start.starts_with("BZh") && start.size() > 4 && start.substr(4).starts_with("1AY&SY"))
        return Compression::bzip2;
    return Compression::none;
}

Decompressor::Decompressor(ReadContext& context, const OpenFile& file, std::string name)
    : name_(std::move(name)), reader_(context) {
    reader_.start_part(file, {0, UINT64_MAX}, 0, false);
    unread_ = next_input();
    const Compression compression = compression_of(text_of(unread_));
    if (compression == Compression::gzip) {
        start_gzip();
    } else {
        start_libarchive(compression);
    }
}

Bytes Decompressor::next_input() {
    if (!unread_.empty()) return std::exchange(unread_, {});
    const Window window = reader_.next(most_zeros).or_fail(name_);
    return window.data != nullptr ? window.bytes() : zeros(window.range.size());
}

// libarchive does not check gzip's CRC.
void Decompressor::start_gzip() {
    read_ = [this, stream = std::make_shared<Inflater>()](std::span<std::uint8_t> buffer) {
        stream->next_out = buffer.data();
        stream->avail_out = static_cast<uInt>(buffer.size());
        while (stream->avail_out > 0) {
            Bytes input = next_input();
            if (input.empty() && stream->is_between_members) break;
            // A tape's last block is padded.
            while (stream->is_between_members && !input.empty() && input[0] == 0)
                input = input.subspan(1);
            if (input.empty() && stream->is_between_members) continue;
            stream->next_in = input.data();
            stream->avail_in = static_cast<uInt>(input.size());
            const int result = inflate(stream.get(), Z_NO_FLUSH);
            unread_ = input.last(stream->avail_in);
            stream->is_between_members = result == Z_STREAM_END;
            if (result == Z_STREAM_END) {
                inflateReset(stream.get());
            } else if (result != Z_OK) {
                fail_as_damaged(name_, stream->msg != nullptr ? stream->msg : "it ends too early");
            }
        }
        return buffer.size() - stream->avail_out;
    };
}

void Decompressor::start_libarchive(Compression compression) {
    const auto configure = [&](archive* reader) {
        LIBARCHIVE(archive_read_support_format_raw)(reader);
        if (compression == Compression::xz) LIBARCHIVE(archive_read_support_filter_xz)(reader);
        if (compression == Compression::zstd) LIBARCHIVE(archive_read_support_filter_zstd)(reader);
        if (compression == Compression::bzip2)
            LIBARCHIVE(archive_read_support_filter_bzip2)(reader);
    };
    const auto reader = std::make_shared<ArchiveReader>(
        name_, ArchiveReader::Source{[this] { return next_input(); }}, configure);
    reader->next_entry();
    read_ = std::bind_front(&ArchiveReader::read, reader);
}

}  // namespace fhash
