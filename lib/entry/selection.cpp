#include "entry/selection.hpp"

#include <algorithm>
#include <span>

#include "base/path.hpp"
#include "base/text.hpp"

namespace fhash {
namespace {

std::string prefix_of(std::string_view folder) {
    return folder == "." ? "" : std::string(folder) + '/';
}

std::span<const std::string> below(const std::vector<std::string>& paths,
                                   const std::string& prefix) {
    const auto first = std::lower_bound(paths.begin(), paths.end(), prefix);
    return {first, std::partition_point(first, paths.end(), [&](const std::string& path) {
                return path.starts_with(prefix);
            })};
}

}  // namespace

bool Selection::is_in_shards(std::string_view path) const {
    return std::all_of(shards.begin(), shards.end(),
                       [&](const Shard& shard) { return shard.holds(path); });
}

bool Selection::covers(std::string_view path) const {
    if (!paths) return true;
    while (!std::binary_search(paths->begin(), paths->end(), path)) {
        if (!recursive || path == "." || path == "/") return false;
        path = parent_path(path);
    }
    return true;
}

bool Selection::holds(const Entry& entry) const {
    if (unreadable_folders && !entry.error.empty() && entry.is_folder() &&
        reaches(entry.path, true))
        return true;
    return (!files_only || entry.is_file() || !entry.error.empty()) && covers(entry.path) &&
           (after.empty() || entry.order_key() > after) && is_in_shards(entry.path);
}

bool Selection::reaches(std::string_view path, bool is_folder) const {
    if (!is_folder) return path > after && covers(path);
    const std::string prefix = prefix_of(path);
    return (prefix > after || after.starts_with(prefix)) &&
           (!paths || covers(path) || !below(*paths, prefix).empty());
}

std::optional<std::vector<std::string>> Selection::names_within(std::string_view folder) const {
    if (!paths || (recursive && covers(folder))) return std::nullopt;
    const std::string prefix = prefix_of(folder);
    std::vector<std::string> names;
    for (std::string_view path : below(*paths, prefix)) {
        path.remove_prefix(prefix.size());
        const std::string_view name = take_until(path, "/");
        if (!name.empty() && name != "." && (names.empty() || names.back() != name))
            names.emplace_back(name);
    }
    return names;
}

}  // namespace fhash
