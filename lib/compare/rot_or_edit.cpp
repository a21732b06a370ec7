#include "compare/rot_or_edit.hpp"

#include "compare/mtimes.hpp"
#include "fs/unchanged.hpp"

namespace fhash {

bool is_same_or_cut(std::uint64_t recorded_size, std::uint64_t found_size) {
    return found_size == recorded_size ||
           (found_size < recorded_size && found_size % (4 * kib) == 0);
}

ChangeKind rot_or_edit(const Entry& recorded, const Entry& found, const Evidence& evidence) {
    if (recorded.checksums.empty() || found.checksums.empty()) return ChangeKind::edit;
    if (evidence.is_known_rot) return ChangeKind::rot;
    if (evidence.has_moved_here && !evidence.is_alleged_rot)
        return evidence.was_damaged ? ChangeKind::held : ChangeKind::edit;

    const bool has_mtime = recorded.mtime && !is_placeholder(*recorded.mtime);
    const bool same_mtime =
        has_mtime && found.mtime && is_same_moment(*recorded.mtime, *found.mtime);
    const bool same_or_cut =
        recorded.size && found.size && is_same_or_cut(*recorded.size, *found.size);

    if (same_mtime && same_or_cut && !evidence.has_moved_here)
        return evidence.has_rivals ? ChangeKind::suspect : ChangeKind::rot;
    if (evidence.is_alleged_rot) return ChangeKind::suspect;
    if (same_mtime || !has_mtime || evidence.was_damaged ||
        (same_or_cut && evidence.folder_lost_mtimes))
        return ChangeKind::held;
    return ChangeKind::edit;
}

}  // namespace fhash
