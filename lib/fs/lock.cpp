#include "fs/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "fs/status.hpp"

namespace fhash {

Fd lock_for_replacing(const std::string& path) {
    while (true) {
        const auto named = status_of(path);
        if (!named && !named.error().is_absence()) throw Failure(path, named.error());
        if (!named || named->type != FileType::file) return {};

        auto writable = Fd::open(path, O_RDWR | O_NONBLOCK);  // NFS locks only those
        Fd fd =
            writable ? std::move(*writable) : Fd::open(path, O_RDONLY | O_NONBLOCK).or_fail(path);
        if (retry([&] { return flock(fd.get(), LOCK_EX | LOCK_NB); }) != 0) {
            if (errno == EWOULDBLOCK) throw Failure(path + ": locked; another fhash is writing it");
            throw Failure("cannot lock " + path, Error::last());
        }
        // The last holder may have put a new file there between our opening and locking.
        if (status_of(fd.get()).or_fail(path).id == status_of(path).or_fail(path).id) return fd;
    }
}

}  // namespace fhash
