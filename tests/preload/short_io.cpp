// Preloaded into the program, this makes every read and write move only part of what was asked.
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>

namespace {

size_t part_of(size_t size) { return std::min(size, size / 3 + 1); }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
extern "C" {

ssize_t read(int fd, void* buffer, size_t size) {
    return syscall(SYS_read, fd, buffer, part_of(size));
}

ssize_t write(int fd, const void* buffer, size_t size) {
    return syscall(SYS_write, fd, buffer, part_of(size));
}

ssize_t pread64(int fd, void* buffer, size_t size, off64_t offset) {
    const iovec part{buffer, part_of(size)};
    return preadv64(fd, &part, 1, offset);
}

ssize_t preadv64v2(int fd, const iovec* vector, int /*count*/, off64_t offset, int /*flags*/) {
    return pread64(fd, vector->iov_base, vector->iov_len, offset);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
