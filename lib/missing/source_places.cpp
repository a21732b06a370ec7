#include "missing/source_places.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "fs/identity.hpp"

namespace fhash {
namespace {

std::uint64_t ctime_in_nanoseconds(const FileStatus& status) {
    return static_cast<std::uint64_t>(status.ctime.seconds) * 1'000'000'000 +
           status.ctime.nanoseconds;
}

}  // namespace

void SourcePlaces::add(const FileStatus& status, const std::string& path) {
    places_.push_back({status.id.inode, status.id.device, ctime_in_nanoseconds(status)});
    if (!devices_.contains(status.id.device)) devices_[status.id.device] = has_unique_id(path);
    if (status.type == FileType::file) devices_of_files_.insert(status.id.device);
}

void SourcePlaces::add_root(const std::string& root) {
    for (std::string folder = root; starts_.try_emplace(folder, folder).second;)
        folder = std::string(parent_path(folder));
}

void SourcePlaces::seal() {
    std::sort(places_.begin(), places_.end(),
              [](const Place& a, const Place& b) { return a.inode < b.inode; });
    std::sort(paths_.begin(), paths_.end());
}

bool SourcePlaces::has(const FileStatus& status, const std::string& path) {
    auto place = std::partition_point(places_.begin(), places_.end(), [&](const Place& known) {
        return known.inode < status.id.inode;
    });
    for (; place != places_.end() && place->inode == status.id.inode; ++place) {
        if (place->device == status.id.device) return true;
        // NFS, an overlay or FUSE shows a file under another device, but with its ctime.
        if (place->ctime == ctime_in_nanoseconds(status) &&
            (!devices_.at(place->device) || !has_unique_id(path)))
            return true;
    }
    return false;
}

/// Another disk that is mounted in a source is no part of it, unless it was walked.
bool SourcePlaces::has_folder_of(const std::string& path) {
    if (path.empty()) return false;
    if (parent_path(path) == last_folder_) return has_last_folder_;
    last_folder_ = parent_path(path);
    std::optional<std::uint64_t> device;
    for (std::string folder = last_folder_;; folder = std::string(parent_path(folder))) {
        if (const auto status = status_of(folder)) {
            if (device && device != status->id.device) break;
            if (has(*status, folder)) return has_last_folder_ = true;
            device = status->id.device;
        }
        if (folder == "/" || folder == ".") break;
    }
    return has_last_folder_ = false;
}

bool SourcePlaces::has_file(const FileStatus& status, const std::string& path) {
    return has(status, path) || has_folder_of(path);
}

bool SourcePlaces::has_name(const std::string& name) {
    if (name.empty()) return false;
    for (auto& [folder, start] : starts_) {
        const std::string path = start.place_of(name);
        if (const auto status = status_of(path); status && has(*status, path)) return true;
    }
    return false;
}

bool SourcePlaces::has_path(const std::string& path) const {
    for (std::string_view part = path;; part = parent_path(part)) {
        if (std::binary_search(paths_.begin(), paths_.end(), part)) return true;
        if (part == "/" || part == ".") break;
    }
    return false;
}

}  // namespace fhash
