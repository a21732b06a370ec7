#include "fs/resolver.hpp"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>

#include "base/path.hpp"
#include "base/text.hpp"
#include "fs/sandbox.hpp"

namespace fhash {
namespace {

constexpr int folder_flags = O_PATH | O_DIRECTORY;

Result<Fd> open_part_by_part(int start, std::string_view path, int flags) {
    Result<Fd> folder = Fd::open_at(start, path.starts_with('/') ? "/" : ".", folder_flags);
    while (folder && !path.empty()) {
        const std::string part(take_until(path, "/"));
        if (!part.empty()) folder = Fd::open_at(folder->get(), part.c_str(), folder_flags | flags);
    }
    return folder;
}

Result<Fd> open_following_links(const std::string& path) {
    if (path.size() < PATH_MAX) return Fd::open(path.empty() ? "." : path, folder_flags);
    return open_part_by_part(AT_FDCWD, path, 0);
}

Result<Fd> open_refusing_links(int start, std::string_view path) {
    // Linux 5.6, unless a sandbox forbids it.
    static std::atomic<bool> has_openat2{is_safe_to_call(OptionalCall::openat2)};
    Fd folder;
    while (has_openat2.load(std::memory_order_relaxed)) {
        const std::string part(
            path.size() < PATH_MAX ? path : path.substr(0, path.rfind('/', PATH_MAX - 2) + 1));
        open_how how{folder_flags | O_CLOEXEC, 0, RESOLVE_NO_SYMLINKS};
        const long fd = syscall(SYS_openat2, start, part.c_str(), &how, sizeof how);
        if (fd < 0) {
            if (errno == ENOSYS || errno == EPERM) has_openat2 = false;
            break;
        }
        folder = Fd(start = static_cast<int>(fd));
        path.remove_prefix(std::min(path.find_first_not_of('/', part.size()), path.size()));
        if (path.empty()) return folder;
    }
    return open_part_by_part(start, path, O_NOFOLLOW);
}

}  // namespace

Location Location::below(std::string_view root, std::string_view relative) {
    std::string path = join_path(root, relative);
    const std::size_t followed = path.size() - relative.size();
    return {std::move(path), followed};
}

Result<int> Resolver::enter(std::string_view anchor, std::string_view rest) {
    if (!anchor_.fd || anchor != anchor_.path) {
        folder_ = {};
        anchor_ = {std::string(anchor), Fd()};
        auto opened = open_following_links(anchor_.path);
        if (!opened) return opened.error();
        anchor_.fd = std::move(*opened);
    }
    if (rest.empty()) return anchor_.fd.get();
    if (!folder_.fd || rest != folder_.path) {
        // Going down from the anchor each time would be quadratic in the depth.
        const bool descends = folder_.fd && rest.size() >= PATH_MAX &&
                              rest.starts_with(folder_.path) && rest[folder_.path.size()] != '/';
        if (!descends) folder_.fd = Fd();
        auto opened = descends
                          ? open_refusing_links(folder_.fd.get(), rest.substr(folder_.path.size()))
                          : open_refusing_links(anchor_.fd.get(), rest);
        if (!opened) return opened.error();
        folder_.path = rest;
        folder_.fd = std::move(*opened);
    }
    return folder_.fd.get();
}

Result<std::string> Resolver::resolve_inside(std::string_view root, std::string resolved,
                                             std::string rest) {
    constexpr int most_links = 40;  // as in the kernel
    for (int links = 0; !rest.empty();) {
        std::string_view remaining = rest;
        const std::string name(take_until(remaining, "/"));
        rest = std::string(remaining);
        if (name == "..")
            resolved.resize(resolved.find('/') == std::string::npos ? 0 : resolved.rfind('/'));
        if (name.empty() || name == "." || name == "..") continue;

        std::string next = join_path(resolved, name);
        const auto target = link_target(Location::below(root, next));
        if (!target) {
            if (target.error().code != EINVAL) return target.error();
            resolved = std::move(next);
            continue;
        }
        if (++links > most_links) return Error::system(ELOOP);
        if (target->starts_with('/')) resolved.clear();
        // A link that was made in the copy, and names it, means no other place.
        rest.insert(0, target->substr(target->starts_with(root) ? root.size() : 0) + '/');
    }
    return resolved;
}

Result<Resolver::At> Resolver::locate_inside(const Location& location) {
    const std::string_view path = location.path;
    const std::string_view root = path.substr(0, location.root);
    const std::size_t followed = std::min(location.followed, path.size());
    const std::size_t name = path.rfind('/', followed - 1) + 1;
    if (path.substr(0, name) != linked_folder_) {
        auto folder =
            resolve_inside(root, "", std::string(path.substr(root.size(), name - root.size())));
        if (!folder) return folder.error();
        linked_folder_ = path.substr(0, name);
        resolved_folder_ = std::move(*folder);
    }
    const auto whole =
        resolve_inside(root, resolved_folder_, std::string(path.substr(name, followed - name)));
    if (!whole) return whole.error();
    resolved_ = Location::below(
        root, followed < path.size() ? join_path(*whole, path.substr(followed)) : *whole);
    return locate(resolved_);
}

Result<Resolver::At> Resolver::locate(const Location& location) {
    if (location.root > 0 && std::min(location.followed, location.path.size()) > location.root)
        return locate_inside(location);
    const std::string_view path = location.path;
    const bool follow = location.follows_last();
    if (follow && path.size() < PATH_MAX) return At{AT_FDCWD, location.path.c_str(), true};

    const std::size_t name = path.rfind('/') + 1;
    const std::size_t anchor = std::min(location.followed, name);
    const auto folder = enter(path.substr(0, anchor), path.substr(anchor, name - anchor));
    if (!folder) return folder.error();
    return At{*folder, name == path.size() ? "." : location.path.c_str() + name, follow};
}

FileStatus FilePart::status() const {
    return {.id = {device, ~begin}, .size = size, .allocated = size, .links = 1};
}

Result<FileStatus> Resolver::status(const Location& location) {
    if (location.part) return location.part->status();
    const auto at = locate(location);
    if (!at) return at.error();
    latency.begin();
    auto status = status_at(at->folder, at->name, at->follow);
    if (status) latency.end(status->id.device);
    return status;
}

Result<std::string> Resolver::link_target(const Location& location) {
    const auto at = locate(location);
    if (!at) return at.error();
    std::array<char, PATH_MAX + 1> target;
    const ssize_t size =
        retry([&] { return readlinkat(at->folder, at->name, target.data(), target.size()); });
    if (size < 0) return Error::last();
    if (size > PATH_MAX) return Error::system(ENAMETOOLONG);
    return std::string(target.data(), size);
}

Result<OpenFile> Resolver::open(const Location& location, int extra_flags,
                                const std::function<void(int)>& before_status) {
    if (location.part) return OpenFile{Fd(), location.part->status(), location.part};
    const auto at = locate(location);
    if (!at) return at.error();
    const int flags = O_RDONLY | O_NONBLOCK | extra_flags | (at->follow ? 0 : O_NOFOLLOW);

    // Only a file's owner may ask for O_NOATIME. Neighbours mostly share an owner, so we guess
    // from the last file rather than fail on each.
    latency.begin();
    auto fd = Fd::open_at(at->folder, at->name, flags | (may_keep_atime_ ? O_NOATIME : 0));
    if (!fd && fd.error().code == EPERM && std::exchange(may_keep_atime_, false)) {
        fd = Fd::open_at(at->folder, at->name, flags);
    }
    if (!fd) return fd.error();
    if (before_status && may_keep_atime_) before_status(fd->get());
    const auto status = status_of(fd->get());
    if (!status) return status.error();
    latency.end(status->id.device);

    static const uid_t user = geteuid();
    if (!may_keep_atime_ && (status->uid == user || user == 0)) {
        may_keep_atime_ = fcntl(fd->get(), F_SETFL, flags | O_NOATIME) == 0;
    }
    return OpenFile{std::move(*fd), *status};
}

}  // namespace fhash
