#include "fs/status.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

#include "base/path.hpp"
#include "fs/fd.hpp"

namespace fhash {
namespace {

Timestamp timestamp_of(const timespec& time) {
    return {time.tv_sec, static_cast<std::uint32_t>(time.tv_nsec)};
}

// glibc before 2.39 makes fstat a lookup of the empty path, which costs the kernel more.
long quick_fstat(int fd, struct stat& raw) {
#if defined(__x86_64__) && defined(__LP64__)
    return syscall(SYS_fstat, fd, &raw);
#else
    return fstat(fd, &raw);
#endif
}

FileStatus converted(const struct stat& raw) {
    return {.id = {raw.st_dev, raw.st_ino},
            .size = static_cast<std::uint64_t>(raw.st_size),
            .allocated = static_cast<std::uint64_t>(raw.st_blocks) * 512,
            .device_number = raw.st_rdev,
            .mtime = timestamp_of(raw.st_mtim),
            .ctime = timestamp_of(raw.st_ctim),
            .links = static_cast<std::uint32_t>(raw.st_nlink),
            .uid = raw.st_uid,
            .gid = raw.st_gid,
            .mode = static_cast<std::uint16_t>(raw.st_mode & 07777),
            .type = file_type_of(raw.st_mode)};
}

}  // namespace

FileType file_type_of(unsigned mode) {
    switch (mode & S_IFMT) {
        case S_IFREG: return FileType::file;
        case S_IFDIR: return FileType::dir;
        case S_IFLNK: return FileType::symlink;
        case S_IFIFO: return FileType::fifo;
        case S_IFCHR: return FileType::char_device;
        case S_IFBLK: return FileType::block_device;
        default: return FileType::socket;
    }
}

Result<FileStatus> status_of(int fd) {
    struct stat raw {};
    if (retry([&] { return quick_fstat(fd, raw); }) != 0) return Error::last();
    return converted(raw);
}

Result<FileStatus> status_at(int folder, const char* name, bool follow) {
    struct stat raw {};
    const int flags = follow ? 0 : AT_SYMLINK_NOFOLLOW;
    if (retry([&] { return fstatat(folder, name, &raw, flags); }) != 0) return Error::last();
    return converted(raw);
}

Result<FileStatus> status_of(const std::string& path) {
    return status_at(AT_FDCWD, path.c_str(), true);
}

std::optional<Timestamp> birth_time_at(int folder, const char* name) {
    struct statx raw {};
    if (retry([&] { return statx(folder, name, AT_SYMLINK_NOFOLLOW, STATX_BTIME, &raw); }) != 0 ||
        (raw.stx_mask & STATX_BTIME) == 0)
        return std::nullopt;
    return Timestamp{raw.stx_btime.tv_sec, raw.stx_btime.tv_nsec};
}

std::uint32_t file_system_type(int fd) {
    struct statfs system {};
    return retry([&] { return fstatfs(fd, &system); }) == 0
               ? static_cast<std::uint32_t>(system.f_type)
               : 0;
}

Result<std::string> real_path(const std::string& path) {
    const std::unique_ptr<char, decltype(&std::free)> real(realpath(path.c_str(), nullptr),
                                                           std::free);
    if (!real) return Error::last();
    return std::string(real.get());
}

Result<std::string> real_folder_path(const std::string& path) {
    const std::string_view name = base_name(path);
    if (name.empty() || name == "." || name == "..") return real_path(path);
    const auto folder = real_path(std::string(parent_path(path)));
    if (folder) return join_path(*folder, name);
    if (folder.error().code != ENOENT) return folder.error();
    return Error{ENOENT, "there is no folder " + std::string(parent_path(path))};
}

std::string real_root(const std::string& root) {
    const auto real = real_path(root + "/.");
    if (real) return *real;
    const std::string hint =
        real.error().is_absence() ? "; is its disk mounted? --root names another folder" : "";
    throw Failure("the root " + root, {real.error().code, real.error().message + hint});
}

std::string path_of_open_file(int fd) {
    const auto opened = status_of(fd);
    if (!opened || opened->type != FileType::file) return "";
    const auto path = real_path("/proc/self/fd/" + std::to_string(fd));
    if (!path) return "";
    const auto named = status_of(*path);
    return named && named->id == opened->id ? *path : "";
}

}  // namespace fhash
