#include "ops/mount_guard.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "base/text.hpp"

namespace fhash {

void MountGuard::add(const Verdict& verdict) {
    if (verdict.is_in_place() && !verdict.changes.type) return;
    if (verdict.after) count(*verdict.after, &Counts::arrived);
    if (!verdict.before) return;
    count(*verdict.before, &Counts::left);
    if (verdict.status != Status::missing) return;
    count(*verdict.before, &Counts::lost);
    has_losses_ = true;
}

void MountGuard::count(const Entry& entry, std::uint64_t Counts::*which) {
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
        const std::uint64_t found =
            files.recorded + files.arrived - std::min(files.left, files.recorded);
        if (!has_losses_ || files.lost + coincidences < files.recorded ||
            2 * found >= files.recorded)
            continue;
        const std::string path = folder == "." ? root : join_path(root, folder);
        throw Failure(path + " has lost " + with_commas(files.lost) + " of its " +
                      counted(files.recorded, "file") +
                      "; is its disk mounted? If they are gone for good, name it with --accept");
    }
}

}  // namespace fhash
