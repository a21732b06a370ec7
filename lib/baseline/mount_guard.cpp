#include "baseline/mount_guard.hpp"

#include <fcntl.h>

#include <algorithm>
#include <map>

#include "base/path.hpp"
#include "base/text.hpp"
#include "fs/identity.hpp"
#include "walk/tree_source.hpp"

namespace fhash {
namespace {

// A bare mount point may hold a stray file or two, which may pass for recorded ones.
constexpr std::uint64_t most_strays = 2;
constexpr std::uint64_t fewest_files_for_strays = 20;

struct FileCounts {
    std::uint64_t recorded = 0;
    std::uint64_t present = 0;  // counted only until there are more than strays
};

bool is_mounted(const std::string& path) {
    const auto folder = Fd::open(path, O_PATH | O_DIRECTORY);
    if (!folder) return false;
    const auto own = status_of(folder->get());
    const auto parent = status_at(folder->get(), "..", false);
    return (own && parent && own->id.device != parent->id.device) ||
           is_mount_point(folder->get()).value_or(false);
}

/// Whether the folder holds at least so many files, under any names.
bool holds_files(const TreeCheck& check, const std::string& folder, std::uint64_t wanted) {
    TreeSource tree(check.baseline.executor(),
                    check.tree({.paths = {{folder}}, .files_only = true}), say_nothing);
    std::uint64_t found = 0;
    for (Entries batch; found < wanted && !(batch = tree.next_batch()).empty();)
        found += batch.size();
    return found >= wanted;
}

}  // namespace

std::string MountGuard::find_unmounted_folder(const TreeCheck& check) const {
    std::map<std::string, FileCounts, std::less<>> folders;
    const auto watch = [&](const std::string& folder, bool is_operand) {
        if (!concerns || concerns(folder, is_operand)) folders.try_emplace(folder);
    };
    watch(".", true);
    const std::vector<std::string>& operands = check.scope.paths;
    Resolver resolver;
    check.baseline.scan([&](const Entry& entry) {
        if (entry.is_folder() && operands.size() > 1 &&
            std::binary_search(operands.begin(), operands.end(), entry.path))
            watch(entry.path, true);
        if (entry.is_mount && !is_mounted(join_path(check.root, entry.path)))
            watch(entry.path, false);
        if (!entry.is_file()) return;
        std::optional<bool> is_present;
        for (std::string_view path = entry.path; path != ".";) {
            path = folders.size() == 1 && folders.contains(".") ? "." : parent_path(path);
            const auto folder = folders.find(path);
            if (folder == folders.end()) continue;
            ++folder->second.recorded;
            if (folder->second.present > most_strays) continue;
            if (!is_present) {
                const auto status = resolver.status({join_path(check.root, entry.path)});
                is_present =
                    status || !status.error().is_absence() || (has_moved && has_moved(entry.path));
            }
            folder->second.present += *is_present ? 1 : 0;
        }
    });

    for (const auto& [folder, files] : folders) {
        const std::uint64_t strays = files.recorded >= fewest_files_for_strays ? most_strays : 0;
        if (files.recorded == 0 || files.present > strays ||
            holds_files(check, folder, (files.recorded + 1) / 2))
            continue;
        return (folder == "." ? check.root : join_path(check.root, folder)) + " has lost " +
               with_commas(files.recorded - files.present) + " of its " +
               counted(files.recorded, "file") +
               "; is its disk mounted? If they are gone for good, name it with 'update --accept'";
    }
    return "";
}

}  // namespace fhash
