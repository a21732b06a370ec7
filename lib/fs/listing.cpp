#include "fs/listing.hpp"

#include <dirent.h>

#include <algorithm>
#include <array>

#include "fs/fd.hpp"

namespace fhash {
namespace {

Result<FileType> type_of(int folder, const dirent64& entry, bool follow_links) {
    if (entry.d_type != DT_UNKNOWN && !(entry.d_type == DT_LNK && follow_links)) {
        return file_type_of(DTTOIF(entry.d_type));
    }
    auto status = status_at(folder, entry.d_name, follow_links);
    if (!status && follow_links && (status.error().is_absence() || status.error().code == ELOOP)) {
        status = status_at(folder, entry.d_name, false);
    }
    if (!status) return status.error();
    return status->type;
}

}  // namespace

Result<Listing> Listing::read(int folder, bool follow_links) {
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
            const auto type = type_of(folder, entry, follow_links);
            listing.add(name, type ? *type : FileType::file);
        }
    }
    auto& items = listing.items_;
    std::sort(items.begin(), items.end(),
              [&](Item a, Item b) { return listing.sort_key(a) < listing.sort_key(b); });
    // A name that is replaced while we read can come twice.
    const auto same = [&](Item a, Item b) { return listing.sort_key(a) == listing.sort_key(b); };
    items.erase(std::unique(items.begin(), items.end(), same), items.end());
    return listing;
}

void Listing::add(std::string_view name, FileType type) {
    const std::size_t offset = keys_.size();
    keys_ += name;
    if (type == FileType::dir) keys_ += '/';
    items_.push_back({offset & 0xff'ffff'ffff, static_cast<std::uint16_t>(keys_.size() - offset),
                      static_cast<std::uint8_t>(type)});
}

Listing::Name Listing::operator[](std::size_t index) const {
    Name name{sort_key(items_[index]), static_cast<FileType>(items_[index].type)};
    if (name.type == FileType::dir) name.text.remove_suffix(1);
    return name;
}

}  // namespace fhash
