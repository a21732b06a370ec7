#include "dedup/inventory.hpp"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "base/units.hpp"
#include "dedup/parallel.hpp"

namespace fhash::dedup {
namespace {

Result<FileStatus> examined(Resolver& resolver, const File& file) {
    if (!file.is_device()) return resolver.status(file.location);
    auto opened = resolver.open(file.location);
    if (!opened) return opened.error();
    const off_t size = retry([&] { return lseek(opened->fd.get(), 0, SEEK_END); });
    if (size < 0) return Error::last();
    opened->status.size = opened->status.allocated = size;
    return opened->status;
}

/// One device may have several device files.
FileId identity(const File& file) {
    return file.is_device() ? FileId{0, file.status.device_number} : file.status.id;
}

/// The times and size of a device file say nothing of its content.
bool is_same_version(const FileStatus& now, const File& file) {
    return file.is_device() ? now.id == file.status.id : now.same_version(file.status);
}

// Timestamps tick coarsely, so a file that was written a moment ago could be written again without
// a trace. Once that moment has passed, every write shows.
void let_timestamps_tick(const std::vector<File>& files) {
    constexpr double a_moment = 0.03;
    const Timestamp now = Timestamp::now();
    double youngest = a_moment;
    for (const File& file : files)
        youngest = std::min(youngest, std::abs(now.seconds_since(file.status.ctime)));
    std::this_thread::sleep_for(Seconds(a_moment - youngest));
}

}  // namespace

Error changed_while_read() { return {0, "changed while it was read"}; }

Error changed_since_read(const File& file) {
    return {0, file.path() + " has changed since it was read"};
}

Inventory::Inventory(ReadContext& context, const Selection& selection) : context_(context) {
    context.choice(sha256());  // an unknown kernel is an error even with no file to hash
    walk(selection);
    examine();
    std::erase_if(files_, [&](const File& file) {
        return file.failed || file.status.size < std::max<std::uint64_t>(selection.min_size, 1);
    });
    merge_routes();
    std::uint64_t position = 0;
    for (File& file : files_) {
        file.position = position;
        position += file.status.size;
        if (position > INT64_MAX) throw Failure("the files add up to 8 EiB or more");
    }
    let_timestamps_tick(files_);
}

void Inventory::walk(const Selection& selection) {
    Walker walker(selection.walk, {}, context_.notify());
    for (const std::string& operand : selection.operands) {
        walker.begin({operand});
        while (auto entry = walker.next()) {
            File file{.location = std::move(entry->location), .status = {.type = entry->type}};
            if (entry->error) {
                fail(file, *entry->error);
            } else if (entry->type == FileType::file || (entry->is_start && file.is_device())) {
                files_.push_back(std::move(file));
            } else if (entry->is_start && entry->type != FileType::dir) {
                fail(file, {0, "not a regular file, folder or block device"});
            }
        }
    }
}

void Inventory::examine() {
    in_parallel(context_.jobs(), files_.size(), 128, [&](Tasks& tasks) {
        Resolver resolver;
        while (const auto index = tasks.next()) {
            File& file = files_[*index];
            const auto status = examined(resolver, file);
            if (!status) {
                fail(file, status.error());
            } else if (status->type != file.status.type) {
                fail(file, changed_while_read());
            } else {
                file.status = *status;
            }
        }
    });
}

void Inventory::merge_routes() {
    std::vector<std::pair<FileId, std::size_t>> routes;
    routes.reserve(files_.size());
    for (const File& file : files_) routes.emplace_back(identity(file), routes.size());
    std::sort(routes.begin(), routes.end());
    for (std::size_t first = 0, i = 1; i < routes.size(); ++i) {
        if (routes[i].first != routes[first].first) {
            first = i;
            continue;
        }
        File& again = files_[routes[i].second];
        if (again.status.links > 1)
            files_[routes[first].second].other_names.push_back(std::move(again.location));
        again.status.size = 0;
    }
    std::erase_if(files_, [](const File& file) { return file.status.size == 0; });
}

std::size_t Inventory::index_at(std::uint64_t position) const {
    const auto after = std::partition_point(
        files_.begin(), files_.end(), [&](const File& file) { return file.position <= position; });
    return after - files_.begin() - 1;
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
        context_.notify()(Severity::error, file.path() + ": " + error.message);
}

Result<OpenFile> open_unchanged(Resolver& resolver, const File& file) {
    auto opened = resolver.open(file.location);
    if (!opened) return opened;
    if (!is_same_version(opened->status, file)) return changed_while_read();
    opened->status = file.status;
    return opened;
}

std::optional<Error> check_unchanged(const OpenFile& opened, const File& file) {
    const auto now = status_of(opened.fd.get());
    if (!now) return now.error();
    if (!is_same_version(*now, file)) return changed_while_read();
    return std::nullopt;
}

bool is_unwritten(const FileStatus& now, const File& file) {
    return now.id == file.status.id && now.type == file.status.type &&
           now.size == file.status.size && now.mtime == file.status.mtime;
}

}  // namespace fhash::dedup
