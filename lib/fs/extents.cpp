#include "fs/extents.hpp"

#include <fcntl.h>
#include <linux/btrfs.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <thread>

#include "base/path.hpp"
#include "fs/file_view.hpp"

namespace fhash {
namespace {

constexpr std::uint64_t longest_request = 16 * mib;  // what every file system shares whole

/// An ioctl's argument that ends in an array.
template <class Head, class Item, std::size_t count>
class Request {
public:
    Head* get() { return head_; }
    Head* operator->() { return head_; }

private:
    alignas(Head) std::array<std::byte, sizeof(Head) + count * sizeof(Item)> bytes_{};
    Head* head_ = new (bytes_.data()) Head{};
};

off_t seek(const OpenFile& file, std::uint64_t offset, int whence) {
    return retry([&] { return lseek(file.fd.get(), static_cast<off_t>(offset), whence); });
}

Result<std::vector<Extent>> mapped_extents(const OpenFile& file, Range range) {
    constexpr std::size_t at_once = 128;
    // Reserved space reads as zeros, and bytes within the inode have no extent to give up.
    constexpr unsigned left_out = FIEMAP_EXTENT_UNWRITTEN | FIEMAP_EXTENT_DATA_INLINE;
    std::vector<Extent> extents;
    while (range.begin < range.end) {
        Request<fiemap, fiemap_extent, at_once> request;
        request->fm_start = range.begin;
        request->fm_length = range.size();
        request->fm_flags = FIEMAP_FLAG_SYNC;
        request->fm_extent_count = at_once;
        if (retry([&] { return ioctl(file.fd.get(), FS_IOC_FIEMAP, request.get()); }) != 0)
            return Error::last();
        const std::uint64_t asked_from = range.begin;
        for (const fiemap_extent& found :
             std::span(&request->fm_extents[0], request->fm_mapped_extents)) {
            range.begin = found.fe_logical + found.fe_length;
            if ((found.fe_flags & left_out) != 0) continue;
            extents.push_back(
                {{found.fe_logical, range.begin},
                 (found.fe_flags & FIEMAP_EXTENT_UNKNOWN) != 0 ? 0 : found.fe_physical,
                 (found.fe_flags & FIEMAP_EXTENT_SHARED) != 0,
                 (found.fe_flags & FIEMAP_EXTENT_ENCODED) != 0});
        }
        if (request->fm_mapped_extents < at_once || range.begin <= asked_from) break;
    }
    return extents;
}

}  // namespace

Result<Range> DataFinder::data_from(const OpenFile& file, std::uint64_t offset) {
    if (offset >= asked_from_ && offset < data_.end) return data_;
    const std::uint64_t size = std::max(file.status.size, offset);
    const off_t begin = seek(file, offset, SEEK_DATA);
    const off_t end = begin < 0 ? begin : seek(file, begin, SEEK_HOLE);
    if (end < 0 && errno != ENXIO && errno != EINVAL && errno != ESPIPE) return Error::last();
    asked_from_ = offset;
    if (end < 0 && errno == ENXIO) return data_ = {size, size};
    // Without a sensible answer, all that is left counts as data.
    if (end <= begin || static_cast<std::uint64_t>(begin) < offset) return data_ = {offset, size};
    return data_ = {static_cast<std::uint64_t>(begin), static_cast<std::uint64_t>(end)};
}

Result<std::vector<Range>> DataFinder::within(const OpenFile& file, Range range) {
    const FileStatus& status = file.status;
    // In a big file, the blocks that hold its extent tree could make up for a hole.
    const bool dense = status.allocated >= status.size && status.size <= 64 * kib;
    if (dense || status.type != FileType::file) return std::vector{range};

    std::vector<Range> found;
    while (range.begin < range.end) {
        const auto data = data_from(file, range.begin);
        if (!data) return data.error();
        if (data->begin >= range.end || data->size() == 0) break;
        found.push_back({std::max(data->begin, range.begin), std::min(data->end, range.end)});
        range.begin = data->end;
    }
    return found;
}

std::optional<Volume> Volumes::known(std::uint64_t device) const {
    const std::scoped_lock lock(mutex_);
    const auto found = by_device_.find(device);
    return found == by_device_.end() ? std::nullopt : std::optional(found->second);
}

Result<Volume> Volumes::of(const OpenFile& file) {
    const std::uint64_t device = file.status.id.device;
    if (const auto volume = known(device)) return *volume;
    struct statfs system {};
    if (retry([&] { return fstatfs(file.fd.get(), &system); }) != 0) return Error::last();
    const auto kind = static_cast<std::uint32_t>(system.f_type);
    Volume volume{device, kind != EXT4_SUPER_MAGIC && kind != TMPFS_MAGIC,
                  kind == BTRFS_SUPER_MAGIC};
    if (volume.is_btrfs) {
        btrfs_ioctl_fs_info_args info{};
        if (retry([&] { return ioctl(file.fd.get(), BTRFS_IOC_FS_INFO, &info); }) != 0)
            return Error::last();
        std::memcpy(&volume.id, info.fsid, sizeof volume.id);
    }
    const std::scoped_lock lock(mutex_);
    return by_device_[device] = volume;
}

Result<std::vector<Extent>> extents_within(const OpenFile& file, const Volume& volume,
                                           DataFinder& finder, Range range) {
    if (volume.may_share && file.status.type == FileType::file) {
        auto mapped = mapped_extents(file, range);
        if (mapped || (mapped.error().code != EOPNOTSUPP && mapped.error().code != ENOTTY))
            return mapped;
    }
    const auto data = finder.within(file, range);
    if (!data) return data.error();
    std::vector<Extent> extents;
    for (const Range& stretch : *data) extents.push_back({stretch});
    return extents;
}

Result<bool> is_nocow(const OpenFile& file, const Volume& volume) {
    if (!volume.is_btrfs || file.status.type != FileType::file) return false;
    int flags = 0;
    if (retry([&] { return ioctl(file.fd.get(), FS_IOC_GETFLAGS, &flags); }) != 0)
        return Error::last();
    return (flags & FS_NOCOW_FL) != 0;
}

bool is_stored_inline(const OpenFile& file) {
    Request<fiemap, fiemap_extent, 1> request;
    request->fm_length = 1;
    request->fm_extent_count = 1;
    return retry([&] { return ioctl(file.fd.get(), FS_IOC_FIEMAP, request.get()); }) == 0 &&
           request->fm_mapped_extents == 1 &&
           (request->fm_extents[0].fe_flags & FIEMAP_EXTENT_DATA_INLINE) != 0;
}

std::optional<Error> share_range(const OpenFile& source, std::uint64_t source_offset, int target,
                                 Range range) {
    while (range.begin < range.end) {
        Request<file_dedupe_range, file_dedupe_range_info, 1> request;
        request->src_offset = source_offset;
        request->src_length = std::min(range.size(), longest_request);
        read_ahead(source, source_offset, request->src_length);  // or it reads page by page
        request->dest_count = 1;
        file_dedupe_range_info& destination = request->info[0];
        destination.dest_fd = target;
        destination.dest_offset = range.begin;
        if (retry([&] { return ioctl(source.fd.get(), FIDEDUPERANGE, request.get()); }) != 0)
            return Error::last();
        if (destination.status < 0) return Error::system(-destination.status);
        if (destination.status == FILE_DEDUPE_RANGE_DIFFERS)
            return Error{0, "the content has changed since it was read"};
        if (destination.bytes_deduped == 0) return Error{0, "the file system made no progress"};
        source_offset += destination.bytes_deduped;
        range.begin += destination.bytes_deduped;
    }
    return std::nullopt;
}

std::optional<Error> share_zeros(const OpenFile& hole, int target, Range range) {
    while (range.begin < range.end) {
        // A short last block is shared only if it ends both files.
        const std::uint64_t size = std::min(range.size(), longest_request);
        if (retry([&] { return ftruncate(hole.fd.get(), static_cast<off_t>(size)); }) != 0)
            return Error::last();
        if (auto error = share_range(hole, 0, target, {range.begin, range.begin + size}))
            return error;
        range.begin += size;
    }
    return std::nullopt;
}

Result<Fd> open_hole_for(int target, const std::string& folder) {
    const auto device_of = [](const Result<FileStatus>& status) {
        return status ? status->id.device : 0;
    };
    constexpr int flags = O_RDWR | O_TMPFILE | O_EXCL;
    std::string place = folder;
    auto hole = Fd::open(place, flags, 0600);
    // A snapshot cannot be written, but the subvolume around it may be.
    while (!hole && place != "/" &&
           (hole.error().code == EROFS || device_of(status_of(std::string(parent_path(place)))) ==
                                              device_of(status_of(target)))) {
        place = std::string(parent_path(place));
        hole = Fd::open(place, flags, 0600);
    }
    if (!hole) return hole;
    int wanted = 0;
    int own = 0;
    if (ioctl(target, FS_IOC_GETFLAGS, &wanted) == 0 &&
        ioctl(hole->get(), FS_IOC_GETFLAGS, &own) == 0 && ((wanted ^ own) & FS_NOCOW_FL) != 0) {
        own = (own ^ FS_NOCOW_FL) & ~(FS_COMPR_FL | FS_NOCOMP_FL);
        if (ioctl(hole->get(), FS_IOC_SETFLAGS, &own) != 0) return Error::last();
    }
    return hole;
}

Result<std::uint64_t> settled_free_space(int fd) {
    // XFS and btrfs free a removed file's blocks in the background, even after a sync.
    constexpr int most_looks = 8;
    std::optional<std::uint64_t> last;
    for (int look = 1;; ++look) {
        struct statfs system {};
        if (retry([&] { return syncfs(fd); }) != 0 ||
            retry([&] { return fstatfs(fd, &system); }) != 0)
            return Error::last();
        const std::uint64_t free = system.f_bfree * system.f_frsize;
        if (std::exchange(last, free) == free || look == most_looks) return free;
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

}  // namespace fhash
