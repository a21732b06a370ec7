#include "fs/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <csignal>

#include "base/path.hpp"
#include "base/text.hpp"
#include "fs/output.hpp"
#include "fs/status.hpp"

namespace fhash {
namespace {

std::string companion_of(const std::string& path) {
    return join_path(parent_path(path), temporary_prefix(base_name(path)) + "lock");
}

struct Locked : Failure {
    using Failure::Failure;
};

/// False if the name no longer leads to what is open: the last holder has replaced or removed it.
bool take_lock(const Fd& fd, const std::string& name, const std::string& subject) {
    if (retry([&] { return flock(fd.get(), LOCK_EX | LOCK_NB); }) != 0) {
        if (errno == EWOULDBLOCK || errno == EACCES)
            throw Locked(subject + ": locked; another fhash is writing it");
        if (errno == ENOLCK || errno == ENOSYS || errno == EOPNOTSUPP || errno == EINVAL)
            return true;
        throw Failure("cannot lock " + subject, Error::last());
    }
    const auto named = status_of(name);
    if (!named && !named.error().is_absence()) throw Failure(subject, named.error());
    return named && named->id == status_of(fd.get()).or_fail(subject).id;
}

/// Opens for writing where it may, as NFS locks only such descriptors.
Result<Fd> open_to_lock(const std::string& path) {
    auto writable = Fd::open(path, O_RDWR | O_CREAT | O_NONBLOCK | O_NOFOLLOW, 0644);
    if (writable) return writable;
    auto readable = Fd::open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
    return readable ? std::move(readable) : std::move(writable);
}

}  // namespace

ReplaceLock::ReplaceLock(const std::string& path) {
    const auto status = status_of(path);
    if (!status && !status.error().is_absence()) throw Failure(path, status.error());
    if ((status && status->type != FileType::file) || path.ends_with('/')) return;

    const std::string target = (status ? real_path(path) : real_folder_path(path)).or_fail(path);
    const std::string companion = companion_of(target);
    while (!companion_) {
        const DeferInterrupts until_registered;
        auto opened = open_to_lock(companion);
        // Where nothing can be created, nothing can be replaced either.
        if (!opened && (opened.error().code == EACCES || opened.error().code == EROFS)) break;
        on_companion_ = std::move(opened).or_fail(path);
        companion_.emplace(companion);
        try {
            if (take_lock(on_companion_, companion, path)) break;
        } catch (const Locked&) {
            companion_->keep();
            throw;
        }
        companion_->keep();
        companion_.reset();
    }
}

bool is_locked(const std::string& path) {
    const auto lock = Fd::open(companion_of(path), O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
    return lock && flock(lock->get(), LOCK_SH | LOCK_NB) != 0;
}

bool is_stale(const std::string& temporary, const std::string& owner) {
    const std::string companion = companion_of(owner);
    std::string_view unique =
        std::string_view(temporary).substr(temporary.rfind(temporary_mark) + temporary_mark.size());
    const auto process = parse_number<pid_t>(take_until(unique, "-"));
    if (process == getpid()) return false;
    if (process > 0 && (kill(process.value_or(0), 0) == 0 || errno == EPERM) && is_locked(owner))
        return false;
    const auto status =
        status_at(AT_FDCWD, temporary.c_str(), false);  // its run may just have ended
    return status && (status->size > 0 || base_name(temporary) != base_name(companion));
}

}  // namespace fhash
