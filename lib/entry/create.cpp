#include "entry/create.hpp"

#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/path.hpp"
#include "base/text.hpp"
#include "fs/output.hpp"

namespace fhash {
namespace {

int make_special_file(const DirectoryEntry& place, const Entry& entry) {
    std::string_view numbers = entry.target;
    const unsigned major = parse_number<unsigned>(take_until(numbers, ":")).value_or(0);
    const unsigned type = entry.type == FileType::fifo          ? S_IFIFO
                          : entry.type == FileType::socket      ? S_IFSOCK
                          : entry.type == FileType::char_device ? S_IFCHR
                                                                : S_IFBLK;
    return mknodat(place.folder, place.name.c_str(), type | 0600,
                   makedev(major, parse_number<unsigned>(numbers).value_or(0)));
}

}  // namespace

Metadata metadata_of(const Entry& entry) {
    return {entry.uid, entry.gid, entry.mode, entry.mtime, entry.xattrs};
}

Location temporary_beside(const Location& file, std::string_view job) {
    const std::size_t name = file.path.rfind('/') + 1;
    return {file.path.substr(0, name) + temporary_prefix(base_name(file.path)).append(job),
            std::min(file.followed, name), file.root};
}

bool is_unfinished_folder(FileType type, unsigned mode) {
    return type == FileType::dir && (mode & ~S_ISGID) == unfinished_folder_mode;
}

std::optional<Error> create_entry(const DirectoryEntry& place, const Entry& entry) {
    const char* const name = place.name.c_str();
    return attempt([&] {
        if (entry.is_folder())
            return mkdirat(place.folder, name, entry.mode ? unfinished_folder_mode : 0777);
        return entry.type == FileType::symlink ? symlinkat(entry.target.c_str(), place.folder, name)
                                               : make_special_file(place, entry);
    });
}

}  // namespace fhash
