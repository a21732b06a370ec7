#include "dedup/file_list.hpp"

#include <algorithm>

#include "base/raw_bytes.hpp"

namespace fhash::dedup {
namespace {

/// The path follows it.
struct FileRecord {
    Sha256 recorded;  // first, so that it can be overwritten alone
    FileStatus status;
    std::size_t followed;
    std::size_t path_size;
};

}  // namespace

Sha256 packed(const Digest& digest) { return from_raw_bytes<Sha256>(text_of(digest.bytes())); }

Digest unpacked(const Sha256& digest) { return Digest(bytes_of(raw_bytes(digest))); }

std::size_t FileList::add(const File& file) {
    if (file.status.size > INT64_MAX - positions_.back())
        throw Failure("the files add up to 8 EiB or more");
    offsets_.push_back(store(file));
    positions_.push_back(positions_.back() + file.status.size);
    flags_.push_back(
        {file.is_device(), file.is_protected, file.recorded.has_value(), file.is_link_target});
    has_protected_ |= file.is_protected;
    return size() - 1;
}

void FileList::add_name(const Location& name) {
    other_names_.emplace_back(size() - 1, store({name}));
}

void FileList::merge(std::size_t first, std::size_t again, bool is_name) {
    if (is_name) other_names_.emplace_back(first, offsets_[again]);
    if (is_protected(again)) flags_[first].is_protected = true;
    if (flags_[again].is_link_target) flags_[first].is_link_target = true;
    flags_[again].is_merged = true;
}

void FileList::finish_merging() {
    std::sort(other_names_.begin(), other_names_.end());
    auto name = other_names_.begin();
    std::size_t count = 0;
    std::uint64_t position = 0;
    for (std::size_t file = 0; file < size(); ++file) {
        if (flags_[file].is_merged) continue;
        for (; name != other_names_.end() && name->first == file; ++name) name->first = count;
        const std::uint64_t bytes = size_of(file);
        offsets_[count] = offsets_[file];
        flags_[count] = flags_[file];
        positions_[count++] = std::exchange(position, position + bytes);
    }
    offsets_.resize(count);
    flags_.resize(count);
    positions_.resize(count);
    positions_.push_back(position);
}

void FileList::set_recorded(std::size_t file, const Sha256& digest) {
    records_.overwrite(offsets_[file], raw_bytes(digest));
    flags_[file].is_recorded = true;
}

std::uint64_t FileList::store(const File& file) {
    const FileRecord record{file.recorded.value_or(Sha256()), file.status, file.location.followed,
                            file.path().size()};
    return records_.add(std::string(raw_bytes(record)) + file.path());
}

File FileList::load(std::uint64_t offset) const {
    const auto record = from_raw_bytes<FileRecord>(records_.get(offset, sizeof(FileRecord)));
    return {{std::string(records_.get(offset + sizeof record, record.path_size)), record.followed},
            record.status,
            record.recorded};
}

File FileList::operator[](std::size_t file) const {
    File found = load(offsets_[file]);
    if (!is_recorded(file)) found.recorded.reset();
    found.is_protected = is_protected(file);
    found.is_link_target = flags_[file].is_link_target;
    found.index = file;
    found.position = position(file);
    return found;
}

std::vector<Location> FileList::other_names(std::size_t file) const {
    std::vector<Location> names;
    for (auto name = std::partition_point(other_names_.begin(), other_names_.end(),
                                          [&](const auto& other) { return other.first < file; });
         name != other_names_.end() && name->first == file; ++name)
        names.push_back(load(name->second).location);
    return names;
}

std::vector<Location> FileList::all_names(const File& file) const {
    std::vector<Location> names = other_names(file.index);
    names.insert(names.begin(), file.location);
    return names;
}

std::size_t FileList::file_at(std::uint64_t position) const {
    return std::upper_bound(positions_.begin(), positions_.end(), position) - positions_.begin() -
           1;
}

}  // namespace fhash::dedup
