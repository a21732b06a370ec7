#include "fs/page_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "base/text.hpp"
#include "fs/extents.hpp"
#include "fs/magic.hpp"
#include "fs/sandbox.hpp"

namespace fhash {
namespace {

constexpr std::uint32_t zfs_magic = 0x2fc12fc1;
constexpr std::uint32_t cifs_magic = 0xff534d42;
constexpr std::uint32_t smb2_magic = 0xfe534d42;

bool set_direct(int fd, bool wanted) {
    const int flags = fcntl(fd, F_GETFL);
    if (flags < 0) return false;
    return ((flags & O_DIRECT) != 0) == wanted || fcntl(fd, F_SETFL, flags ^ O_DIRECT) == 0;
}

/// Dirty pages cannot be dropped, so they are written first.
void drop_cached_pages(int fd) {
    sync_file_range(
        fd, 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER);
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
}

/// False also where the kernel cannot tell: before Linux 6.5, and in some sandboxes.
bool has_cached_pages(int fd) {
    if (!is_safe_to_call(OptionalCall::cachestat)) return false;
    std::array<std::uint64_t, 2> whole_file{};
    std::array<std::uint64_t, 5> pages{};
    return syscall(cachestat_number, fd, whole_file.data(), pages.data(), 0) == 0 && pages[0] > 0;
}

/// Since Linux 6.1, ext4 and XFS give an alignment only to files that they really read directly.
bool promises_direct_reads(int fd) {
    constexpr unsigned direct_alignment_field = 0x2000;  // STATX_DIOALIGN
    constexpr std::size_t alignment_offset = 0x9c;       // of stx_dio_offset_align
    struct statx status {};
    std::uint32_t alignment = 0;
    if (statx(fd, "", AT_EMPTY_PATH, direct_alignment_field, &status) != 0) return false;
    std::memcpy(&alignment, reinterpret_cast<const char*>(&status) + alignment_offset,
                sizeof alignment);
    return (status.stx_mask & direct_alignment_field) != 0 && alignment != 0;
}

bool zfs_has_direct_reads() {
    static const bool answer = [] {
        const auto text = read_file("/sys/module/zfs/version", kib);
        std::string_view version = text ? *text : std::string_view();
        const int major = parse_number<int>(take_until(version, ".")).value_or(0);
        return std::pair(major, parse_number<int>(take_until(version, ".-\n")).value_or(0)) >=
               std::pair(2, 3);
    }();
    return answer;
}

}  // namespace

std::string_view bypass_cache(const OpenFile& file) {
    const int fd = file.fd.get();
    const std::uint32_t kind = file_system_type(fd);
    if (file.status.size == 0 || kind == TMPFS_MAGIC || kind == RAMFS_MAGIC) return "";
    const bool is_direct = set_direct(fd, true);
    // Where O_DIRECT is enough, other programs keep their cache.
    if (is_direct && (kind == EXT4_SUPER_MAGIC || kind == XFS_SUPER_MAGIC) &&
        promises_direct_reads(fd))
        return "";

    drop_cached_pages(fd);
    if (has_cached_pages(fd)) {  // a journal holds them until its commit
        fdatasync(fd);
        drop_cached_pages(fd);
        if (has_cached_pages(fd)) return pages_in_use;
    }
    if (kind == zfs_magic && !zfs_has_direct_reads())
        return "ZFS before 2.3 may answer from its cache; 'zpool scrub' reads the disk";
    if (kind == NFS_SUPER_MAGIC || kind == FUSE_SUPER_MAGIC || kind == cifs_magic ||
        kind == smb2_magic)
        return "the server of this file system may answer from its cache";
    if (file.status.size <= 64 * kib && is_stored_inline(file))
        return "small files are stored in the file system's metadata, which may be read from the "
               "cache";
    return "";
}

std::optional<Error> sync_file_system(const Location& file) {
    const auto opened = Resolver().open(file);
    if (!opened) return opened.error();
    const int fd = opened->fd.get();
    if (auto error = attempt([&] { return syncfs(fd); })) return error;
    // Only this reaches a FUSE program. Read-only formats do not have it.
    auto error = attempt([&] { return fsync(fd); });
    return error && (error->code == EINVAL || error->code == EROFS) ? std::nullopt : error;
}

bool give_up_direct_reads(int fd) {
    const int flags = fcntl(fd, F_GETFL);
    if (flags < 0 || (flags & O_DIRECT) == 0 || !set_direct(fd, false)) return false;
    drop_cached_pages(fd);
    return true;
}

}  // namespace fhash
