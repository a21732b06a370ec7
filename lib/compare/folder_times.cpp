#include "compare/folder_times.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "entry/content.hpp"

namespace fhash {
namespace {

constexpr std::uint64_t fate_bits = 3;

/// Keys for the files directly in the path's folder, and then for all below each folder above it.
std::vector<std::uint64_t> surroundings_of(std::string_view path) {
    std::vector<std::uint64_t> keys{mix(text_key(parent_path(path)))};
    do {
        path = parent_path(path);
        keys.push_back(text_key(path));
    } while (path != "." && path != "/");
    return keys;
}

}  // namespace

void FolderTimes::note(std::string_view path, Fate fate) {
    fates_.push_back((text_key(path) & ~fate_bits) | static_cast<std::uint64_t>(fate));
    has_touched_ |= fate == Fate::touched;
}

void FolderTimes::expect_question(std::string_view path) {
    if (!has_touched_) return;
    for (const std::uint64_t key : surroundings_of(path)) counts_.try_emplace(key);
}

FolderTimes::Fate FolderTimes::fate_of(std::string_view path) const {
    const std::uint64_t key = text_key(path) & ~fate_bits;
    const auto found = std::lower_bound(fates_.begin(), fates_.end(), key);
    return found != fates_.end() && (*found & ~fate_bits) == key
               ? static_cast<Fate>(*found & fate_bits)
               : Fate::unchanged;
}

void FolderTimes::count(EntrySource& records) {
    if (counts_.empty()) return;
    std::sort(fates_.begin(), fates_.end());
    records.scan_records([&](const Entry& entry) {
        const Fate fate = entry.checksums.empty() ? Fate::gone : fate_of(entry.path);
        if (fate == Fate::gone) return;
        for (const std::uint64_t key : surroundings_of(entry.path)) {
            const auto counts = counts_.find(key);
            if (counts == counts_.end()) continue;
            counts->second.touched += fate == Fate::touched ? 1 : 0;
            counts->second.intact += fate != Fate::changed ? 1 : 0;
            ++counts->second.present;
        }
    });
}

bool FolderTimes::were_lost(std::string_view path) const {
    if (counts_.empty()) return false;
    const std::vector<std::uint64_t> keys = surroundings_of(path);
    for (const std::uint64_t key : keys) {
        const auto counts = counts_.find(key);
        if (counts == counts_.end() || counts->second.intact == 0) continue;
        const std::uint64_t touched = counts->second.touched;
        const std::uint64_t others = counts->second.present - (fate_of(path) == Fate::gone ? 0 : 1);
        return key == keys.front() ? 2 * touched > others
                                   : touched >= 3 && 4 * touched >= 3 * others;
    }
    return false;
}

}  // namespace fhash
