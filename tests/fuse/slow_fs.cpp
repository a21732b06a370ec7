// A read-only FUSE view of a folder, with a network's latency or a bad sector.
//
//   [DELAY_US=1000] [BAD_FILE=/a/b BAD_AT=8192 BAD_BYTES=4096] slow_fs SOURCE MOUNTPOINT
//
// DELAY_US is the round trip of each status, open, listing and read; 256 may be under way at once,
// as on NFS or Lustre. Nothing is cached between opens. A read that touches the bad range of
// BAD_FILE, a path below SOURCE with a leading slash, fails with EIO.
#define FUSE_USE_VERSION 312
#include <dirent.h>
#include <fcntl.h>
#include <fuse.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

std::string setting(const char* name, const char* otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : otherwise;
}

int source = -1;
const auto delay_us = static_cast<useconds_t>(std::stoul(setting("DELAY_US", "0")));
const std::string bad_file = setting("BAD_FILE", "");
const off_t bad_begin = std::stoll(setting("BAD_AT", "0"));
const off_t bad_end = bad_begin + std::stoll(setting("BAD_BYTES", "0"));

const char* relative(const char* path) { return path[1] != 0 ? path + 1 : "."; }

int outcome(ssize_t result) { return result < 0 ? -errno : static_cast<int>(result); }

void round_trip() {
    if (delay_us > 0) usleep(delay_us);
}

void* start(fuse_conn_info* connection, fuse_config* config) {
    config->use_ino = 1;
    connection->max_background = connection->congestion_threshold = 256;
    connection->want &= ~FUSE_CAP_READDIRPLUS;
    return nullptr;
}

int status(const char* path, struct stat* into, fuse_file_info* /*file*/) {
    round_trip();
    return outcome(fstatat(source, relative(path), into, AT_SYMLINK_NOFOLLOW));
}

int link_target(const char* path, char* into, size_t size) {
    const int length = outcome(readlinkat(source, relative(path), into, size - 1));
    if (length < 0) return length;
    into[length] = 0;
    return 0;
}

int list(const char* path, void* into, fuse_fill_dir_t add, off_t /*offset*/,
         fuse_file_info* /*file*/, fuse_readdir_flags /*flags*/) {
    round_trip();
    DIR* folder = fdopendir(openat(source, relative(path), O_RDONLY | O_DIRECTORY));
    if (folder == nullptr) return -errno;
    while (const dirent* entry = readdir(folder)) {
        struct stat known = {};
        known.st_ino = entry->d_ino;
        known.st_mode = DTTOIF(entry->d_type);
        add(into, entry->d_name, &known, 0, {});
    }
    return closedir(folder);
}

int open_file(const char* path, fuse_file_info* file) {
    round_trip();
    const int descriptor = outcome(openat(source, relative(path), O_RDONLY));
    if (descriptor < 0) return descriptor;
    file->fh = descriptor;
    file->noflush = 1;
    return 0;
}

int read_file(const char* path, char* into, size_t size, off_t offset, fuse_file_info* file) {
    round_trip();
    if (path == bad_file && offset < bad_end && offset + static_cast<off_t>(size) > bad_begin)
        return -EIO;
    return outcome(pread(static_cast<int>(file->fh), into, size, offset));
}

int close_file(const char* /*path*/, fuse_file_info* file) {
    return close(static_cast<int>(file->fh));
}

}  // namespace

int main(int count, char** words) {
    if (count == 3) source = open(words[1], O_RDONLY | O_DIRECTORY);
    if (source < 0) {
        std::fputs("usage: slow_fs SOURCE MOUNTPOINT\n", stderr);
        return 2;
    }
    const fuse_operations operations = {.getattr = status,
                                        .readlink = link_target,
                                        .open = open_file,
                                        .read = read_file,
                                        .release = close_file,
                                        .readdir = list,
                                        .init = start};
    char options[] = "-oro,max_threads=256";
    char* arguments[] = {words[0], words[2], options};
    return fuse_main(3, arguments, &operations, nullptr);
}
