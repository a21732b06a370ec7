#include "dedup/leftovers.hpp"

#include <fcntl.h>

#include "base/path.hpp"
#include "dedup/move.hpp"
#include "dedup/real_paths.hpp"
#include "dedup/same_content.hpp"
#include "fs/guarded_file.hpp"
#include "fs/lock.hpp"
#include "fs/output.hpp"
#include "walk/places.hpp"

namespace fhash::dedup {
namespace {

/// None if it cannot be listed.
std::vector<Location> files_in(const Location& folder,
                               const std::function<bool(std::string_view)>& is_wanted) {
    std::vector<Location> files;
    const auto opened = Resolver().open(folder, O_DIRECTORY);
    const auto listing = opened ? Listing::read(opened->fd.get()) : opened.error();
    for (std::size_t i = 0; listing && i < listing->size(); ++i) {
        const auto [name, type] = (*listing)[i];
        if (type != FileType::file || !is_wanted(name)) continue;
        std::string path = folder.path + '/' + std::string(name);
        files.push_back({std::move(path), std::min(folder.followed, folder.path.size() + 1)});
    }
    return files;
}

/// The files in `folder` that an abandoned temporary file may have stood in for.
std::vector<Location> owners_in(const Location& folder, const Location& temporary) {
    std::vector<Location> owners = files_in(folder, [&](std::string_view name) {
        return base_name(temporary.path).starts_with(temporary_prefix(name));
    });
    std::erase_if(owners,
                  [&](const Location& file) { return !is_stale(temporary.path, file.path); });
    return owners;
}

bool remove_if_equal(ReadContext& context, const Location& temporary, const Location& owner) {
    const auto real = RealPaths().of(owner);
    if (!real || Places().is_fhash_data(*real)) return false;
    auto leftover = GuardedFile::open(temporary);
    const auto other = Resolver().open(owner);
    return leftover && other && !leftover->take_lease() &&
           !compare_content(context, leftover->opened(), *other) && !leftover->check_untouched() &&
           !remove_entry(leftover->entry());
}

}  // namespace

Location folder_of(const Location& file) {
    return {std::string(parent_path(file.path)), file.followed};
}

bool remove_leftovers(ReadContext& context, const Location& folder,
                      const std::string& destination) {
    bool has_removed = false;
    for (const Location& temporary : files_in(folder, is_temporary_name)) {
        std::vector<Location> owners = owners_in(folder, temporary);
        if (owners.empty() && !destination.empty())
            owners = owners_in(place_below(destination, folder.path), temporary);
        if (owners.empty() || !remove_if_equal(context, temporary, owners.front())) continue;
        context.notify()(Severity::note, temporary.path + ": removed; an interrupted run left it");
        has_removed = true;
    }
    return has_removed;
}

void remove_partial_copies(const Location& folder, const std::string& destination) {
    for (const Location& temporary :
         files_in(place_below(destination, folder.path), is_temporary_name)) {
        if (owners_in(folder, temporary).empty()) continue;
        if (const auto entry = PinnedEntry::of(temporary)) remove_entry(*entry);
    }
}

}  // namespace fhash::dedup
