#include "lists/dpkg_lists.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/path.hpp"
#include "fs/listing.hpp"
#include "text/lines.hpp"

namespace fhash {
namespace {

constexpr std::string_view dpkg_info_folder = "var/lib/dpkg/info";
constexpr std::string_view dpkg_sums_suffix = ".md5sums";

/// Adds the paths that a PACKAGE.list names, if there is one.
void add_owned_paths(const std::string& file, std::vector<std::size_t>& hashes) {
    const auto status = status_of(file);
    if (!status || status->type != FileType::file) return;
    for (const std::string_view path : read_lines(file, '\n'))
        hashes.push_back(std::hash<std::string_view>()(path.substr(1)));
}

}  // namespace

std::optional<std::string> DpkgLists::root_of(const std::string& list) {
    const std::string_view folder = parent_path(list);
    if (!list.ends_with(dpkg_sums_suffix) || !folder.ends_with(join_path("/", dpkg_info_folder)))
        return std::nullopt;
    return normal_path(folder.substr(0, folder.size() - dpkg_info_folder.size()));
}

DpkgLists::DpkgLists(std::string root) : root_(std::move(root)), layout_(root_) {}

void DpkgLists::open(const std::string& list) {
    const std::string stem = list.substr(0, list.size() - dpkg_sums_suffix.size());
    package_ = base_name(stem);
    package_.erase(std::min(package_.find(':'), package_.size()));
    own_paths_.clear();
    add_owned_paths(stem + ".list", own_paths_);
    std::sort(own_paths_.begin(), own_paths_.end());
}

/// dpkg moves the path to the new owner's PACKAGE.list, and leaves the old digest behind.
bool DpkgLists::is_replaced(const std::string& path) {
    const std::size_t hash = std::hash<std::string_view>()(path);
    if (own_paths_.empty() || std::binary_search(own_paths_.begin(), own_paths_.end(), hash))
        return false;
    if (!all_paths_) {
        const std::string folder = join_path(root_, dpkg_info_folder);
        const Fd opened = Fd::open(folder, O_RDONLY | O_DIRECTORY).or_fail(folder);
        const Listing listing = Listing::read(opened.get()).or_fail(folder);
        Paths all;
        for (std::size_t i = 0; i < listing.size(); ++i) {
            if (listing[i].text.ends_with(".list"))
                add_owned_paths(join_path(folder, listing[i].text), all);
        }
        std::sort(all.begin(), all.end());
        all_paths_ = std::move(all);
    }
    return std::binary_search(all_paths_->begin(), all_paths_->end(), hash);
}

bool DpkgLists::place(Listed& file, ListRoot& checked, const Notify& notify) {
    const std::string listed = file.path;
    const auto tell = [&](const std::string& what) {
        const std::string text = package_ + ": " + listed + " " + what;
        if (std::exchange(noted_, true)) return notify(Severity::detail, text);
        notify(Severity::note, text + "; -v names all that dpkg's settings move or leave out");
    };
    if (is_replaced(listed)) {
        tell("now belongs to another package");
        return false;
    }
    file.path = layout_.diverted(package_, listed);
    if (file.path != listed) tell("is diverted to " + file.path);
    if (!layout_.is_excluded(listed)) return true;
    // What was installed before the rule was made is still checked.
    const auto status = Resolver().status(checked.location_of(file.path));
    if (status || !status.error().is_absence()) return true;
    tell("is not installed, by path-exclude");
    return false;
}

}  // namespace fhash
