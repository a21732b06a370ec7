#include "walk/tree_scan.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/path.hpp"

namespace fhash {

void ScanJob::read_with(const Algorithm& chosen) {
    if (found && found->is_file() && found->error.empty()) algorithm = &chosen;
}

void ScanJob::take_result() {
    if (algorithm == nullptr) return;
    if (result.error && result.error->is_absence()) return found.reset();
    if (source == Source::stream || source == Source::standard_input) {
        if (!result.error) found->size = result.status->size;
    } else if (result.status && result.status->type == FileType::file) {
        found->set_status(*result.status);
    }
    if (result.error) found->error = result.error->message;
    found->algorithm = algorithm;
    found->digest = result.digest;
    found->xattrs = std::move(result.xattrs);
}

TreeScan::TreeScan(std::string root, const Scope& scope, OwnFiles own_files, Notify notify,
                   bool reads_pipes)
    : root_(root.ends_with('/') ? std::move(root) : root + '/'),
      scope_(scope),
      reads_pipes_(reads_pipes),
      walker_(scope.walk, std::move(own_files), std::move(notify)) {
    std::map<std::string, Location> starts;
    for (const std::string& path : scope.paths) {
        Location location = locate(path);
        const auto status = walker_.resolver().status(location);
        std::string key = location.path;
        if (status && status->type == FileType::dir && !key.ends_with('/')) key += '/';
        starts.emplace(std::move(key), std::move(location));
    }
    walker_.begin(std::move(starts));
}

bool TreeScan::is_followed(std::string_view path) const {
    return std::binary_search(scope_.followed.begin(), scope_.followed.end(), path);
}

Location TreeScan::locate(const std::string& path) const {
    if (path == ".") return {root_};
    Location location{root_ + path, root_.size()};
    if (scope_.walk.follow_links || is_followed(path)) return {location.path};
    for (std::string_view folder = parent_path(path); folder != "."; folder = parent_path(folder)) {
        if (is_followed(folder)) location.followed = root_.size() + folder.size() + 1;
    }
    return location;
}

bool TreeScan::next(ScanJob& job) {
    std::optional<WalkEntry> walked = walker_.next();
    if (walked && walked->location.path == root_) {  // the root has no entry of its own
        if (walked->error) throw Failure(root_, *walked->error);
        walked = walker_.next();
    }
    if (!walked) return false;
    job.location = std::move(walked->location);
    job.wants_xattrs = scope_.xattrs;
    job.result.error = walked->error;
    if (walked->error && walked->error->is_absence() && walked->is_start) return true;

    job.found = Entry{.path = job.location.path.substr(root_.size()), .type = walked->type};
    if (walked->status) {
        describe(job, *walked->status);
    } else if (walked->type != FileType::file && !walked->error) {
        examine(job);
    }
    if (walked->error && job.found) job.found->error = walked->error->message;
    return true;
}

ScanJob TreeScan::look_at(const std::string& path) {
    ScanJob job;
    job.location = locate(path);
    job.wants_xattrs = scope_.xattrs;
    job.found = Entry{.path = path};
    examine(job);
    return job;
}

void TreeScan::examine(ScanJob& job) {
    const auto status = walker_.resolver().status(job.location);
    if (!status) {
        job.result.error = status.error();
        job.found->error = status.error().message;
        if (status.error().is_absence()) job.found.reset();
        return;
    }
    describe(job, *status);
}

void TreeScan::describe(ScanJob& job, const FileStatus& status) {
    Entry& entry = *job.found;
    job.result.status = status;
    const bool has_content =
        status.type == FileType::block_device ||
        (reads_pipes_ && status.type != FileType::file && status.type != FileType::dir);
    if (has_content && is_followed(entry.path)) {
        entry.type = FileType::file;
        job.source = FileJob::Source::stream;
        return;
    }
    entry.set_status(status);
    if (entry.type == FileType::symlink) {
        auto target = walker_.resolver().link_target(job.location);
        if (target) entry.target = std::move(*target);
        if (!target) entry.error = target.error().message;
    } else if (scope_.xattrs && (entry.type == FileType::dir || entry.is_file())) {
        const auto opened =
            walker_.resolver().open(job.location, entry.is_file() ? 0 : O_DIRECTORY);
        auto xattrs = opened ? read_xattrs(opened->fd.get()) : opened.error();
        if (xattrs) entry.xattrs = std::move(*xattrs);
        if (!xattrs) entry.error = xattrs.error().message;
    }
}

}  // namespace fhash
