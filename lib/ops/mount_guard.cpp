#include "ops/mount_guard.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "base/text.hpp"

namespace fhash {

void MountGuard::add(const Entry& entry, std::uint64_t Counts::*which) {
    if (!entry.is_file()) return;
    ++(folders_["."].*which);
    if (scope_.paths.size() < 2) return;
    for (auto folder = parent_path(entry.path); folder != "."; folder = parent_path(folder)) {
        if (std::binary_search(scope_.paths.begin(), scope_.paths.end(), folder))
            ++(folders_[std::string(folder)].*which);
    }
}

void MountGuard::expect_mounted(const std::string& root) const {
    for (const auto& [folder, files] : folders_) {
        // A bare mount point may hold a stray file or two, which may pass for recorded ones.
        const std::uint64_t coincidences = files.recorded >= 20 ? 2 : 0;
        if (files.lost + coincidences < files.recorded || 2 * files.found >= files.recorded)
            continue;
        const std::string path = folder == "." ? root : join_path(root, folder);
        throw Failure(path + " has lost " + with_commas(files.lost) + " of its " +
                      counted(files.recorded, "file") +
                      "; is its disk mounted? If they are gone for good, name it with --accept");
    }
}

}  // namespace fhash
