#include "repair/replacement.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "base/path.hpp"
#include "fs/output.hpp"
#include "fs/swap.hpp"

namespace fhash::repair {
namespace {

template <class Call>
void must(const std::string& what, Call call) {
    if (const auto error = attempt(call)) throw Failure(what, *error);
}

void set_attributes(int fd, const Entry& model, const std::string& path) {
    const FileStatus now = status_of(fd).or_fail(path);
    const std::string what = "cannot give " + path + " its ";
    // In this order: a new owner takes the setuid bit and capabilities away.
    if (model.uid.value_or(now.uid) != now.uid || model.gid.value_or(now.gid) != now.gid)
        must(what + "owner",
             [&] { return fchown(fd, model.uid.value_or(now.uid), model.gid.value_or(now.gid)); });
    constexpr const char* acl = "system.posix_acl_access";
    if (model.xattr(acl) == nullptr) fremovexattr(fd, acl);  // one that the folder has handed down
    const auto set = [&](const std::string& name, const std::string& value) {
        must(what + name,
             [&] { return fsetxattr(fd, name.c_str(), value.data(), value.size(), 0); });
    };
    for (const auto& [name, value] : model.xattrs) {
        if (name != acl) set(name, value);
    }
    // It sets the mode too, which may forbid writing the others.
    if (const std::string* value = model.xattr(acl)) set(acl, *value);
    if (model.mode && model.mode != status_of(fd).or_fail(path).mode)
        must(what + "mode", [&] { return fchmod(fd, model.mode.value_or(0)); });
    if (model.mtime)
        must(what + "mtime",
             [&] { return futimens(fd, only_mtime(model.mtime.value_or(Timestamp())).data()); });
    must("cannot write " + path, [&] { return fsync(fd); });
}

/// A name in its folder, which stays open so that no rename above can redirect us.
struct Name {
    explicit Name(const Location& location) : path(location.path), name(base_name(path)) {
        Resolver resolver;
        const Resolver::At at = resolver.locate(location).or_fail(path);
        folder = Fd::open_at(at.folder, ".", O_RDONLY | O_DIRECTORY).or_fail(path);
    }

    Result<FileStatus> status(const std::string& other) const {
        return status_at(folder.get(), other.c_str(), false);
    }
    void sync() const {
        if (const auto error = sync_folder(folder.get()))
            throw Failure("cannot write " + path, *error);
    }

    std::string path;
    std::string name;
    Fd folder;
};

/// They may come to hold setuid files, so they are the owner's alone.
void make_folders(const std::string& path) {
    if (status_of(path)) return;
    make_folders(std::string(parent_path(path)));
    must("cannot make " + path, [&] { return mkdir(path.c_str(), 0700); });
    sync_folder_of(path);
}

void copy_damaged(SalvageReader& damaged, const std::string& path) {
    const FileStatus& status = damaged.file().status;
    Candidate copy(Candidate::beside({path}), status.size, true);
    std::vector<std::uint8_t> chunk;
    for (std::uint64_t start = 0; start < status.size; start += chunk_size) {
        chunk.resize(std::min<std::uint64_t>(chunk_size, status.size - start));
        damaged.read(start, chunk);
        copy.write(start, chunk);
    }
    dress(copy, {.mtime = status.mtime});
    put_in_place(copy, {path, path.rfind('/') + 1});
}

/// Whether `path` is a link to the file that will outlast the swap, as a killed run leaves one.
bool is_spare_link(const std::string& path, const FileStatus& file,
                   const std::vector<Location>& names) {
    const FileId folder = status_of(std::string(parent_path(path))).or_fail(path).id;
    const auto is_that = [&](const Location& location) {
        const Name name(location);
        return name.name == base_name(path) &&
               status_of(name.folder.get()).or_fail(name.path).id == folder;
    };
    return status_at(AT_FDCWD, path.c_str(), false).or_fail(path).id == file.id &&
           file.links > names.size() && std::none_of(names.begin(), names.end(), is_that);
}

std::string keep_damaged(SalvageReader& damaged, const std::vector<Location>& names,
                         const std::string& wanted) {
    const std::string folder(parent_path(wanted));
    make_folders(folder);
    std::string path = wanted;
    for (int number = 1; status_at(AT_FDCWD, path.c_str(), false); ++number) {
        if (is_spare_link(path, damaged.file().status, names)) return path;
        const std::string suffix = ".~" + std::to_string(number) + '~';
        path = join_path(folder, base_name(wanted).substr(0, NAME_MAX - suffix.size())) + suffix;
    }
    const Name name(names.front());
    if (attempt([&] {
            return linkat(name.folder.get(), name.name.c_str(), AT_FDCWD, path.c_str(), 0);
        }))
        copy_damaged(damaged, path);
    sync_folder_of(path);
    return path;
}

}  // namespace

bool drop_foreign_owner(Entry& recorded) {
    const gid_t group = recorded.gid.value_or(getegid());
    if (geteuid() == 0 || (recorded.uid.value_or(geteuid()) == geteuid() &&
                           (group == getegid() || group_member(group) != 0)))
        return false;
    recorded.uid.reset();
    recorded.gid.reset();
    if (recorded.mode && recorded.is_file()) *recorded.mode &= ~(S_ISUID | S_ISGID);
    return true;
}

void dress(const Candidate& candidate, const Entry& model) {
    set_attributes(candidate.fd(), model, candidate.location().path);
}

std::string replace(SalvageReader& damaged, const std::vector<Location>& names,
                    Candidate& candidate, const std::string& keep_as) {
    const FileStatus& version = damaged.file().status;
    const Name first(names.front());
    ReadLease lease;
    if (!lease.take(damaged.file().fd.get()) ||
        !first.status(first.name).or_fail(first.path).same_version(version))
        throw LeftAlone(first.path);
    std::string kept = keep_damaged(damaged, names, keep_as);

    const auto swap = [&](const Name& name, const std::string& temporary) {
        // Our own links renew the ctime, so from here on the lease stands in for it.
        const auto check = [&](const std::string& at) -> std::optional<Error> {
            const auto now = name.status(at);
            if (!now) return now.error();
            const bool is_same = now->id == version.id && now->size == version.size &&
                                 now->mtime == version.mtime && lease.holds();
            return is_same ? std::nullopt : std::optional(Error{ESTALE, "has changed"});
        };
        std::optional<Error> error = check(name.name);
        if (error) unlinkat(name.folder.get(), temporary.c_str(), 0);
        if (!error)
            error = swap_in(
                name.folder.get(), temporary, name.name.c_str(), [&] { return check(temporary); },
                [&] {
                    lease = {};
                    damaged.close();
                });
        if (error && error->code == ESTALE) throw LeftAlone(name.path);
        if (error) throw Failure(name.path, *error);
        name.sync();
    };
    const DeferInterrupts until_all_are_swapped;
    candidate.release_name();
    swap(first, std::string(base_name(candidate.location().path)));
    for (std::size_t i = 1; i < names.size(); ++i) {
        const Name other(names[i]);
        const std::string temporary(base_name(Candidate::beside(names[i]).path));
        unlinkat(other.folder.get(), temporary.c_str(), 0);
        must("cannot link " + other.path, [&] {
            return linkat(first.folder.get(), first.name.c_str(), other.folder.get(),
                          temporary.c_str(), 0);
        });
        swap(other, temporary);
    }
    return kept;
}

std::optional<Error> obstacle_to_writing(const Location& name) {
    Resolver resolver;
    const auto at = resolver.locate(name);
    if (!at && at.error().is_absence()) return std::nullopt;  // its folder is to be restored too
    if (!at) return at.error();
    return attempt([&] { return faccessat(at->folder, ".", W_OK, AT_EACCESS); });
}

void put_in_place(Candidate& candidate, const Location& name) {
    const Name target(name);
    const std::string temporary(base_name(candidate.location().path));
    const DeferInterrupts until_in_place;
    if (const auto error = rename_without_replacing({target.folder.get(), temporary},
                                                    {target.folder.get(), target.name}))
        throw Failure("cannot write " + target.path, *error);
    candidate.release_name();
    target.sync();
}

void make_folder_or_link(const Entry& recorded, const Location& name) {
    const Name target(name);
    const int folder = target.folder.get();
    must("cannot make " + target.path, [&] {
        return recorded.is_folder()
                   ? mkdirat(folder, target.name.c_str(), recorded.mode ? 0700 : 0777)
                   : symlinkat(recorded.target.c_str(), folder, target.name.c_str());
    });
    const FileStatus made = target.status(target.name).or_fail(target.path);
    if (recorded.uid.value_or(made.uid) != made.uid || recorded.gid.value_or(made.gid) != made.gid)
        must("cannot give " + target.path + " its owner", [&] {
            return fchownat(folder, target.name.c_str(), recorded.uid.value_or(made.uid),
                            recorded.gid.value_or(made.gid), AT_SYMLINK_NOFOLLOW);
        });
    target.sync();
}

void dress_folder(const Entry& recorded, const Location& name) {
    set_attributes(Resolver().open(name, O_DIRECTORY).or_fail(name.path).fd.get(), recorded,
                   name.path);
}

}  // namespace fhash::repair
