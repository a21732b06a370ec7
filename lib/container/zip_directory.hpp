// A zip file's central directory (PKWARE's APPNOTE, section 4.3). libarchive would keep it all in
// memory, believe the local headers instead, and tell neither offsets nor CRCs.
#pragma once

#include <functional>

#include "entry/entry.hpp"

namespace fhash {

struct ZipRecord {
    Entry entry;
    /// As stored, which the local header repeats.
    std::string stored_name;
    std::uint64_t header_offset = 0;
    std::uint64_t stored_size = 0;
    std::uint64_t size = 0;
    std::uint32_t crc32 = 0;
    bool is_compressed = false;
};

/// Any method throws a Failure if the file is damaged, encrypted or one of several parts.
class ZipDirectory {
public:
    /// Gives fewer bytes than asked only at the end of the file.
    using Read = std::function<std::string(std::uint64_t offset, std::size_t size)>;

    ZipDirectory(std::string name, Read read, std::uint64_t file_size);

    /// Nothing after the last.
    std::optional<ZipRecord> next();
    /// Where the record's stored bytes begin. Safe from any thread.
    std::uint64_t data_offset(const ZipRecord& record) const;

private:
    [[noreturn]] void fail(std::string_view cause) const;
    void read_end_record(std::uint64_t file_size);
    std::string_view take(std::size_t size);

    std::string name_;
    Read read_;
    std::uint64_t begin_ = 0;
    std::uint64_t end_ = 0;
    std::uint64_t count_ = 0;
    std::uint64_t count_mask_ = 0xffff;  // without zip64, some writers let the count wrap

    std::uint64_t offset_ = 0;
    std::uint64_t given_ = 0;
    std::uint64_t stored_in_all_ = 0;
    std::string buffer_;
    std::string_view buffered_;
};

}  // namespace fhash
