#include "repair/damaged_version.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <climits>

#include "base/path.hpp"
#include "base/text.hpp"
#include "fs/output.hpp"
#include "repair/candidate.hpp"

namespace fhash::repair {
namespace {

/// They may come to hold setuid files, so they are the owner's alone.
void make_private_folders(const std::string& path) {
    if (status_of(path)) return;
    make_private_folders(std::string(parent_path(path)));
    if (const auto error = attempt([&] { return mkdir(path.c_str(), 0700); }))
        throw Failure("cannot make " + path, *error);
    sync_folder_of(path);
}

/// The first of NAME, NAME.~1~ and so on that is free or `will_do`.
std::string first_usable(const std::string& folder, std::string_view name,
                         const std::function<bool(const std::string&)>& will_do) {
    std::string path = join_path(folder, name);
    for (int number = 1; status_at(AT_FDCWD, path.c_str(), false) && !will_do(path); ++number) {
        const std::string suffix = ".~" + std::to_string(number) + '~';
        path = join_path(folder, shortened_name(name, NAME_MAX - suffix.size())) + suffix;
    }
    return path;
}

bool is_folder_at(const std::string& path) {
    const auto status = status_of(path);
    return status && status->type == FileType::dir;
}

/// Whether `path` is a link to the file that will outlast the swap, as a killed run leaves one.
bool is_spare_link(const std::string& path, const FileStatus& file,
                   const std::vector<Location>& names) {
    const FileId folder = status_of(std::string(parent_path(path))).or_fail(path).id;
    const auto is_that = [&](const Location& location) {
        const PinnedEntry name = PinnedEntry::of(location).or_fail(location.path);
        return name.name == base_name(path) &&
               status_of(name.folder).or_fail(location.path).id == folder;
    };
    return status_at(AT_FDCWD, path.c_str(), false).or_fail(path).id == file.id &&
           file.links > names.size() && std::none_of(names.begin(), names.end(), is_that);
}

void copy_damaged(SalvageReader& damaged, const std::string& path) {
    const FileStatus& status = damaged.file().status;
    Candidate copy(Candidate::beside({path}), status.size, true);
    std::vector<std::uint8_t> chunk;
    for (std::uint64_t start = 0; start < status.size; start += chunk_size) {
        chunk.resize(std::min<std::uint64_t>(chunk_size, status.size - start));
        damaged.read(start, chunk);
        copy.write(start, chunk);
    }
    copy.finish({.mtime = status.mtime});
    copy.publish_as({path});
}

}  // namespace

KeptVersion keep_damaged_version(SalvageReader& damaged, const GuardedFile& file,
                                 const std::vector<Location>& names, const KeepRequest& request) {
    std::string folder = request.folder;
    std::string_view name = request.path;
    while (name.find('/') != name.npos)
        folder = first_usable(folder, take_until(name, "/"), is_folder_at);
    make_private_folders(folder);
    const std::string path = first_usable(folder, name, [&](const std::string& taken) {
        return is_spare_link(taken, file.opened().status, names);
    });
    if (status_at(AT_FDCWD, path.c_str(), false)) return {path};

    if (link_entry(file.entry(), {AT_FDCWD, path})) {
        if (request.is_edited && GuardedFile::is_stacked(file.opened()))
            throw Failure(
                names.front().path +
                ": fhash cannot tell whether a program is writing to it; give --damaged-to a "
                "folder on its file system, or move it away and '--restore missing'");
        copy_damaged(damaged, path);
    }
    sync_folder_of(path);
    return {path, true};
}

}  // namespace fhash::repair
