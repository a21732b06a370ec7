#pragma once

#include <string>

#include "fs/fd.hpp"
#include "fs/interrupts.hpp"

namespace fhash {

/// Keeps other runs from writing the regular file at `path`, which need not exist yet.
///
/// The lock is on a temporary file beside it, since the file itself is replaced. A file system
/// without locks is used without.
class ReplaceLock {
public:
    /// Throws a Failure if another run is at work. Anything but a regular file gets no lock.
    explicit ReplaceLock(const std::string& path);

private:
    Fd on_companion_;
    std::optional<TemporaryName> companion_;  // is removed before it is unlocked
};

/// Whether some run holds the lock of the file at `path`.
bool is_locked(const std::string& path);

/// Whether a temporary file for the file `owner` belongs to no run that is at work.
bool is_stale(const std::string& temporary, const std::string& owner);

}  // namespace fhash
