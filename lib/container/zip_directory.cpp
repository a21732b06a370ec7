#include "container/zip_directory.hpp"

#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>

#include "base/little_endian.hpp"
#include "container/libarchive.hpp"

namespace fhash {
namespace {

constexpr std::size_t local_header_size = 30;
constexpr std::size_t central_header_size = 46;
constexpr std::size_t end_record_size = 22;
constexpr std::size_t zip64_locator_size = 20;
constexpr std::size_t zip64_end_record_size = 56;
constexpr std::uint64_t in_zip64 = 0xffff'ffff;

/// 0 beyond the end.
std::uint64_t field(std::string_view bytes, std::size_t offset, std::size_t size) {
    return from_little_endian(bytes.substr(std::min(offset, bytes.size()), size));
}

void take_extra_fields(std::string_view fields, ZipRecord& record) {
    constexpr std::uint64_t zip64 = 0x0001;
    constexpr std::uint64_t unix_times = 0x5455;
    constexpr std::uint64_t unicode_name = 0x7075;
    while (fields.size() >= 4) {
        const std::uint64_t id = field(fields, 0, 2);
        const std::string_view data = fields.substr(4, field(fields, 2, 2));
        fields.remove_prefix(4 + data.size());
        if (id == zip64) {
            std::size_t at = 0;
            for (std::uint64_t* value :
                 {&record.size, &record.stored_size, &record.header_offset}) {
                if (*value == in_zip64 && at + 8 <= data.size())
                    *value = field(data, std::exchange(at, at + 8), 8);
            }
        } else if (id == unix_times && data.size() >= 5 && (data[0] & 1) != 0) {
            record.entry.mtime = Timestamp{static_cast<std::int64_t>(field(data, 1, 4))};
        } else if (const Bytes name = bytes_of(record.stored_name);
                   id == unicode_name && data.size() > 5 &&
                   field(data, 1, 4) == crc32_z(0, name.data(), name.size())) {
            record.entry.path = data.substr(5);
        }
    }
}

}  // namespace

ZipDirectory::ZipDirectory(std::string name, Read read, std::uint64_t file_size)
    : name_(std::move(name)), read_(std::move(read)) {
    read_end_record(file_size);
    offset_ = begin_;
}

void ZipDirectory::fail(std::string_view cause) const { fail_as_damaged(name_, cause); }

void ZipDirectory::read_end_record(std::uint64_t file_size) {
    constexpr std::size_t longest_tail = zip64_locator_size + end_record_size + 0xffff;
    const std::uint64_t tail_offset = file_size - std::min<std::uint64_t>(file_size, longest_tail);
    const std::string bytes = read_(tail_offset, longest_tail);
    const std::string_view tail = bytes;
    // The comment that follows it may hold the same signature.
    std::size_t at = tail.size();
    do {
        at = at > 0 ? tail.rfind("PK\5\6", at - 1) : std::string_view::npos;
        if (at == std::string_view::npos) fail("it has no central directory");
    } while (at + end_record_size + field(tail, at + 20, 2) > tail.size());

    std::uint64_t disk = field(tail, at + 4, 2);
    std::uint64_t size = field(tail, at + 12, 4);
    count_ = field(tail, at + 10, 2);
    begin_ = field(tail, at + 16, 4);
    end_ = tail_offset + at;
    if (at >= zip64_locator_size && tail.substr(at - zip64_locator_size).starts_with("PK\6\7")) {
        end_ = std::min(end_, field(tail, at - zip64_locator_size + 8, 8));
        const std::string record = read_(end_, zip64_end_record_size);
        if (!record.starts_with("PK\6\6")) fail("its zip64 record is not there");
        disk = field(record, 16, 4);
        count_ = field(record, 32, 8);
        size = field(record, 40, 8);
        begin_ = field(record, 48, 8);
        count_mask_ = UINT64_MAX;
    }
    if (disk != 0)
        throw Failure(name_ + ": is one part of a split zip file; 'zip -s 0' joins them");
    // This also refuses a zip that was cut just after another that it stores.
    if (begin_ > end_ || end_ - begin_ != size)
        throw Failure(name_ + ": is damaged or cut short, or has a program in front of it");
}

std::string_view ZipDirectory::take(std::size_t size) {
    if (size > end_ - offset_) fail("its central directory ends too early");
    if (buffered_.size() < size) buffered_ = buffer_ = read_(offset_, 256 * kib);
    if (buffered_.size() < size) fail("its central directory ends too early");
    offset_ += size;
    return std::exchange(buffered_, buffered_.substr(size)).substr(0, size);
}

std::optional<ZipRecord> ZipDirectory::next() {
    if (offset_ == end_) {
        if ((given_ & count_mask_) != count_) fail("its central directory lacks members");
        return std::nullopt;
    }
    ++given_;
    const std::string header(take(central_header_size));
    if (!header.starts_with("PK\1\2")) fail("its central directory has a bad record");
    ZipRecord record{.stored_name = std::string(take(field(header, 28, 2))),
                     .header_offset = field(header, 42, 4),
                     .stored_size = field(header, 20, 4),
                     .size = field(header, 24, 4),
                     .crc32 = static_cast<std::uint32_t>(field(header, 16, 4)),
                     .is_compressed = field(header, 10, 2) != 0};
    Entry& entry = record.entry;
    entry.path = record.stored_name;
    take_extra_fields(take(field(header, 30, 2)), record);
    take(field(header, 32, 2));
    if ((field(header, 8, 2) & 1) != 0) throw Failure(name_ + ": is encrypted");
    // Members that share their bytes could make a small file cost unbounded time.
    if (record.header_offset > begin_ || record.stored_size > begin_ - stored_in_all_ ||
        (!record.is_compressed && record.size != record.stored_size))
        fail(entry.path + " has an impossible place or size");
    stored_in_all_ += record.stored_size;

    constexpr std::uint64_t made_on_unix = 3;
    const bool is_from_unix = field(header, 5, 1) == made_on_unix;
    if (!is_from_unix && entry.path.find('/') == std::string::npos)
        std::ranges::replace(entry.path, '\\', '/');
    if (is_from_unix && S_ISLNK(field(header, 40, 2))) entry.type = FileType::symlink;
    if (entry.path.ends_with('/')) entry.type = FileType::dir;
    if (entry.is_file()) entry.size = record.size;
    // Many writers make the other modes up, but none a setuid bit, which `unzip -K` restores.
    if (const auto mode = static_cast<std::uint16_t>(field(header, 40, 2) & 07777);
        is_from_unix && entry.is_file() && (mode & (S_ISUID | S_ISGID)) != 0)
        entry.mode = mode;
    if (!entry.is_file()) entry.mtime.reset();
    return record;
}

std::uint64_t ZipDirectory::data_offset(const ZipRecord& record) const {
    const std::size_t size = local_header_size + record.stored_name.size();
    const std::string header = read_(record.header_offset, size);
    const std::uint64_t offset = record.header_offset + size + field(header, 28, 2);
    if (header.size() != size || !header.starts_with("PK\3\4") ||
        field(header, 26, 2) != record.stored_name.size() ||
        !header.ends_with(record.stored_name) || offset > begin_ ||
        record.stored_size > begin_ - offset)
        fail("the header of " + record.entry.path + " is not what the central directory says");
    return offset;
}

}  // namespace fhash
