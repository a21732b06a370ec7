// Preloaded into the program, this renames as Linux's SMB client does: names cannot be exchanged,
// and a target that is open is deleted, but keeps its name from being used until it is closed.
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <string>

namespace {

bool is_open(int folder, const char* name) {
    namespace fs = std::filesystem;
    const fs::path start = folder == AT_FDCWD ? "." : "/proc/self/fd/" + std::to_string(folder);
    const std::string target = fs::weakly_canonical(fs::canonical(start) / name);
    for (const auto& descriptor : fs::directory_iterator("/proc/self/fd")) {
        std::error_code has_closed;
        const std::string path = fs::read_symlink(descriptor, has_closed);
        if (path == target || path == target + " (deleted)") return true;
    }
    return false;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
extern "C" {

int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) {
    if ((flags & RENAME_EXCHANGE) != 0) {
        errno = EINVAL;
        return -1;
    }
    if (flags == 0 && is_open(to_folder, to)) {
        unlinkat(to_folder, to, 0);
        errno = ENOENT;
        return -1;
    }
    return static_cast<int>(syscall(SYS_renameat2, from_folder, from, to_folder, to, flags));
}

int rename(const char* from, const char* to) { return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
