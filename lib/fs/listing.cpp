#include "fs/listing.hpp"

#include <dirent.h>
#include <fcntl.h>

#include <algorithm>
#include <array>

#include "fs/fd.hpp"

namespace fhash {
namespace {

Result<FileType> type_of(int folder, const char* name, const Listing::Follow& follow) {
    auto status = follow ? follow(name) : status_at(folder, name, false);
    if (!status && follow && (status.error().is_absence() || status.error().code == ELOOP))
        status = status_at(folder, name, false);
    if (!status) return status.error();
    return status->type;
}

}  // namespace

Result<Listing> Listing::read(int folder, const Follow& follow) {
    Listing listing;
    alignas(dirent64) std::array<char, 32 * kib> buffer;
    while (const ssize_t size =
               retry([&] { return getdents64(folder, buffer.data(), buffer.size()); })) {
        if (size < 0) return Error::last();
        for (ssize_t at = 0; at < size;) {
            const auto& entry = *reinterpret_cast<const dirent64*>(&buffer[at]);
            at += entry.d_reclen;
            const std::string_view name = entry.d_name;
            if (name == "." || name == "..") continue;
            // A name that cannot be examined passes as a file; opening it then names the cause.
            const bool is_told = entry.d_type != DT_UNKNOWN && !(entry.d_type == DT_LNK && follow);
            const auto type = is_told ? file_type_of(DTTOIF(entry.d_type))
                                      : type_of(folder, entry.d_name, follow);
            listing.add(name, type ? *type : FileType::file);
        }
    }
    listing.sort();
    return listing;
}

Result<Listing> Listing::of(const std::string& path) {
    const auto folder = Fd::open(path, O_RDONLY | O_DIRECTORY);
    return folder ? read(folder->get()) : folder.error();
}

Listing Listing::look_up(int folder, const std::vector<std::string>& names, const Follow& follow) {
    Listing listing;
    for (const std::string& name : names) {
        const auto type = type_of(folder, name.c_str(), follow);
        if (type || !(type.error().is_absence() || type.error().code == ENAMETOOLONG))
            listing.add(name, type ? *type : FileType::file);
    }
    listing.sort();
    return listing;
}

void Listing::sort() {
    std::sort(items_.begin(), items_.end(),
              [&](Item a, Item b) { return sort_key(a) < sort_key(b); });
    // A name that is replaced while we read can come twice.
    const auto same = [&](Item a, Item b) { return sort_key(a) == sort_key(b); };
    items_.erase(std::unique(items_.begin(), items_.end(), same), items_.end());
}

std::size_t Listing::count_through(std::string_view key) const {
    return std::partition_point(items_.begin(), items_.end(),
                                [&](Item item) { return sort_key(item) <= key; }) -
           items_.begin();
}

bool Listing::has_same_names(const Listing& other) const {
    return std::equal(items_.begin(), items_.end(), other.items_.begin(), other.items_.end(),
                      [&](Item a, Item b) { return sort_key(a) == other.sort_key(b); });
}

void Listing::add(std::string_view name, FileType type) {
    const std::size_t offset = keys_.size();
    keys_ += name;
    if (type == FileType::dir) keys_ += '/';
    items_.push_back({offset & 0xff'ffff'ffff, static_cast<std::uint16_t>(keys_.size() - offset),
                      static_cast<std::uint8_t>(type)});
}

Listing::Name Listing::name_of(Item item) const {
    Name name{sort_key(item), static_cast<FileType>(item.type)};
    if (name.type == FileType::dir) name.text.remove_suffix(1);
    return name;
}

}  // namespace fhash
