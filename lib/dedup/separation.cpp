#include "dedup/separation.hpp"

#include <map>

namespace fhash::dedup {

std::vector<std::size_t> GroupSeparation::separate_files(const Group& group) {
    const FileList& files = inventory_.files();
    SeparateCopies& test = inventory_.separate_copies();
    std::vector<std::size_t> separate;
    // Not every pair is tried: only the first file on each device, and one of equal inode or path.
    std::array<std::map<std::uint64_t, std::pair<std::size_t, StoredFile>>, 3> earlier;
    auto& [by_device, by_inode, by_path] = earlier;
    for (const Copy& copy : group.copies) {
        if (inventory_.is_offline()) {
            separate.push_back(copy.file);
            continue;
        }
        const File file = files[copy.file];
        const std::pair ours(copy.file, test.locate(file.path(), file.status));
        std::pair<std::size_t, Separation> worst;
        const auto try_pair = [&](const std::pair<std::size_t, StoredFile>& theirs) {
            const Separation separation = test.compare(theirs.second, ours.second);
            if (separation.answer < worst.second.answer) worst = {theirs.first, separation};
        };
        for (const auto& [device, theirs] : by_device) try_pair(theirs);
        if (by_inode.contains(ours.second.id.inode)) try_pair(by_inode[ours.second.id.inode]);
        if (by_path.contains(ours.second.path_hash)) try_pair(by_path[ours.second.path_hash]);

        const auto& [other, separation] = worst;
        if (separation.answer == Separate::yes) {
            separate.push_back(copy.file);
            by_device.try_emplace(ours.second.storage->device, ours);
            by_inode.try_emplace(ours.second.id.inode, ours);
            by_path.try_emplace(ours.second.path_hash, ours);
        } else if (reported_.insert(separation.answer).second) {
            inventory_.context().notify()(
                separation.answer == Separate::no ? Severity::warning : if_unknown_,
                describe_separation(files.path(other), file.path(), separation));
        }
    }
    return separate;
}

}  // namespace fhash::dedup
