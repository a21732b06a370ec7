// Putting one file in another's place without losing a write to it.
#pragma once

#include <functional>

#include "fs/fd.hpp"

namespace fhash {

/// A read lease cannot be had on a file that is open for writing, and breaks if it is opened for
/// writing later. Where there are no leases, it always holds. It ends with the descriptor.
class ReadLease {
public:
    /// False if the file is open for writing.
    bool take(int fd);
    bool holds() const;

private:
    int fd_ = -1;
};

/// Gives `name` to the file that is `temporary` in the same folder, and removes that name whatever
/// happens. The two are exchanged, so that `check_displaced` can look at the old file under the
/// temporary name; if that was written at the last instant, it is put back.
[[nodiscard]] std::optional<Error> swap_in(int folder, const std::string& temporary, const char* name, const std::function<std::optional<Error>()>& check_displaced);

}  // namespace fhash
