#include "repair/missing_folders.hpp"

#include "base/path.hpp"
#include "repair/replacement.hpp"

namespace fhash::repair {

std::optional<Entry> MissingFolders::missing_parent(const std::string& path) {
    Resolver resolver;
    const std::string parent(parent_path(path));
    if (parent == "." || restored_.contains(parent)) return std::nullopt;
    const auto status = resolver.status(Location::below(root_, parent));
    if (status && status->type == FileType::dir) return std::nullopt;
    if (!absent_) {
        auto& absent = absent_.emplace();
        records_.scan_records([&](const Entry& entry) {
            if (entry.is_folder() && !resolver.status(Location::below(root_, entry.path)))
                absent.emplace(entry.path, entry);
        });
    }
    if (auto folder = absent_->extract(parent)) return std::move(folder.mapped());
    absent_->erase(path);  // it has had its turn
    throw Failure(path + ": cannot be restored, as there is no folder " + parent);
}

void MissingFolders::restore(const Entry& recorded, bool exists) {
    if (restored_.contains(recorded.path)) return;
    if (!exists && !dry_run_) make_folder_or_link(recorded, Location::below(root_, recorded.path));
    restored_.emplace(recorded.path, recorded);
}

}  // namespace fhash::repair
