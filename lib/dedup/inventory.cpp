#include "dedup/inventory.hpp"

#include <unistd.h>

#include <algorithm>

#include "fs/identity.hpp"
#include "pipeline/pipeline.hpp"
#include "walk/tree_source.hpp"

namespace fhash::dedup {
namespace {

Result<FileStatus> examined(const Entry& entry, Resolver& resolver) {
    if (!entry.error.empty()) return Error{0, entry.error};
    if (entry.is_file()) {
        auto status = resolver.status(entry.location);
        return !status || status->type == FileType::file ? status : changed_while_read();
    }
    if (entry.type != FileType::block_device)
        return Error{0, "not a regular file, folder or block device"};
    auto opened = resolver.open(entry.location);
    if (!opened) return opened.error();
    if (opened->status.type != FileType::block_device) return changed_while_read();
    const off_t size = retry([&] { return lseek(opened->fd.get(), 0, SEEK_END); });
    if (size < 0) return Error::last();
    opened->status.size = opened->status.allocated = size;
    return opened->status;
}

/// One device may have several device files.
FileId identity(const File& file) {
    return file.is_device() ? FileId{0, file.status.device_number} : file.status.id;
}

/// For two with one identity. Where inode numbers repeat, hard links show in their equal times.
bool is_same_file(const File& a, const File& b) {
    return a.is_device() || (a.status.links > 1 && a.status.same_version(b.status)) ||
           is_same_place(a.path(), b.path());
}

}  // namespace

Error changed_since_read(const File& file) {
    return {0, file.path() + " has changed since it was read"};
}

Inventory::Inventory(Executor& executor, const FileSet& selection) : executor_(executor) {
    context().choice(sha256());  // an unknown kernel is an error even with no file to hash
    walk(selection);
    merge_routes();
    std::uint64_t position = 0;
    for (File& file : files_) {
        file.position = position;
        position += file.status.size;
        if (position > INT64_MAX) throw Failure("the files add up to 8 EiB or more");
    }
}

void Inventory::walk(const FileSet& selection) {
    struct Found {
        File file;
        std::optional<Error> error;
    };
    struct Item {
        Entry entry;
        FileStatus status;
        std::optional<Error> error;
    };
    Pipeline<Item, Delivered<Found>> pipeline(
        executor_, {.request =
                        [](Item& item, Workspace& workspace, ReadRequests&) {
                            const auto status = examined(item.entry, workspace.resolver);
                            if (status) item.status = *status;
                            if (!status) item.error = status.error();
                        },
                    .conclude =
                        [&](Item& item, std::span<Ticket>, Delivered<Found>& out) {
                            if (item.error ||
                                item.status.size >= std::max<std::uint64_t>(selection.min_size, 1))
                                out.push_back({{std::move(item.entry.location), item.status},
                                               std::move(item.error)});
                        },
                    .deliver =
                        [&](Delivered<Found>& batch) {
                            for (auto& [file, error] : batch) {
                                if (error) fail(file, *error);
                                if (!error) files_.push_back(std::move(file));
                            }
                        }});
    TreeSource source(executor_,
                      {.scope = {.paths = selection.operands, .walk = selection.walk},
                       .reads_pipes = true,
                       .checks_excludes = true,
                       .reports_absence = true},
                      context().notify());
    for (Entries batch; !(batch = source.next_batch()).empty();)
        pipeline.submit_as_items(std::move(batch));
    pipeline.finish();
    for (const std::string& hint : source.misread_excludes()) {
        context().notify()(Severity::warning, hint);
        has_misread_excludes_ = true;
    }
}

void Inventory::merge_routes() {
    std::vector<std::pair<FileId, std::size_t>> routes;
    routes.reserve(files_.size());
    for (const File& file : files_) routes.emplace_back(identity(file), routes.size());
    std::sort(routes.begin(), routes.end());
    for (std::size_t first = 0, i = 1; i < routes.size(); ++i) {
        if (routes[i].first != routes[first].first) first = i;
        File& again = files_[routes[i].second];
        for (std::size_t earlier = first; earlier < i; ++earlier) {
            File& file = files_[routes[earlier].second];
            if (file.status.size == 0 || !is_same_file(file, again)) continue;
            if (again.status.links > 1) file.other_names.push_back(std::move(again.location));
            again.status.size = 0;
            break;
        }
    }
    std::erase_if(files_, [](const File& file) { return file.status.size == 0; });
}

Result<Volume> Inventory::volume_of(Resolver& resolver, const File& file) {
    if (const auto known = volumes_.known(file.status.id.device)) return *known;
    const auto opened = open_unchanged(resolver, file);
    if (!opened) return opened.error();
    return volumes_.of(*opened);
}

std::uint64_t Inventory::count() const {
    return std::count_if(files_.begin(), files_.end(),
                         [](const File& file) { return !file.failed; });
}

std::uint64_t Inventory::bytes() const {
    std::uint64_t total = 0;
    for (const File& file : files_) total += file.failed ? 0 : file.status.size;
    return total;
}

void Inventory::fail(File& file, const Error& error) const {
    if (!std::exchange(file.failed, true))
        context().notify()(Severity::error, file.path() + ": " + error.message);
}

std::size_t file_at(std::span<const File> files, std::uint64_t position) {
    const auto after = std::partition_point(
        files.begin(), files.end(), [&](const File& file) { return file.position <= position; });
    return after - files.begin() - 1;
}

Result<OpenFile> open_unchanged(Resolver& resolver, const File& file) {
    return open_version(resolver, file.location, file.status);
}

bool is_unwritten(const FileStatus& now, const File& file) {
    return now.id == file.status.id && now.type == file.status.type &&
           now.size == file.status.size && now.mtime == file.status.mtime;
}

}  // namespace fhash::dedup
