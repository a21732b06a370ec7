#include "lists/dpkg_lists.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "lists/system_files.hpp"

namespace fhash {
namespace {

constexpr std::string_view dpkg_info_folder = "var/lib/dpkg/info";
constexpr std::string_view dpkg_sums_suffix = ".md5sums";

/// Adds the paths that a PACKAGE.list names, if there is one.
void add_owned_paths(const std::string& root, std::string_view name,
                     std::vector<std::size_t>& hashes) {
    const std::string list = read_optional_system_file(root, join_path(dpkg_info_folder, name));
    for (const std::string_view path : paths_in_dpkg_list(list))
        hashes.push_back(std::hash<std::string_view>()(path));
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
    const std::string name(base_name(list));
    const std::string stem = name.substr(0, name.size() - dpkg_sums_suffix.size());
    package_ = stem.substr(0, stem.find(':'));
    own_paths_.clear();
    add_owned_paths(root_, stem + ".list", own_paths_);
    std::sort(own_paths_.begin(), own_paths_.end());
}

/// dpkg moves the path to the new owner's PACKAGE.list, and leaves the old digest behind.
bool DpkgLists::is_replaced(const std::string& path) {
    const std::size_t hash = std::hash<std::string_view>()(path);
    if (own_paths_.empty() || std::binary_search(own_paths_.begin(), own_paths_.end(), hash))
        return false;
    if (!all_paths_) {
        Paths all;
        for (const std::string& name : names_of_files(root_, std::string(dpkg_info_folder))) {
            if (name.ends_with(".list")) add_owned_paths(root_, name, all);
        }
        std::sort(all.begin(), all.end());
        all_paths_ = std::move(all);
    }
    return std::binary_search(all_paths_->begin(), all_paths_->end(), hash);
}

bool DpkgLists::place(Listed& file, const std::function<Location(const std::string&)>& locate,
                      const Notify& notify) {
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
    const auto status = Resolver().status(locate(file.path));
    if (status || !status.error().is_absence()) return true;
    tell("is not installed, by path-exclude");
    return false;
}

}  // namespace fhash
