#include "walk/excluded_paths.hpp"

#include <fcntl.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/path.hpp"
#include "fs/status.hpp"

namespace fhash {
namespace {

/// A link stands for itself. The path need not exist.
std::string real_place(const std::string& path) {
    const std::string normal =
        path.substr(0, std::max<std::size_t>(path.find_last_not_of('/') + 1, 1));
    if (const auto real = real_folder_path(normal)) return *real;
    return normal_path(join_path(real_path(".").or_fail("the current folder"), normal));
}

bool exists(const std::string& place) {
    return static_cast<bool>(status_at(AT_FDCWD, place.c_str(), false));
}

std::string leaves_nothing_out(const std::string& path, const std::string& place) {
    return "--exclude-path " + path + " matches nothing: it " +
           (exists(place) ? "is in no operand" : "does not exist");
}

}  // namespace

ExcludedPlaces::ExcludedPlaces(const std::vector<std::string>& paths,
                               const std::vector<std::string>& operands) {
    std::vector<std::pair<std::string, bool>> excluded;  // and whether any operand has it
    excluded.reserve(paths.size());
    for (const std::string& path : paths) excluded.emplace_back(real_place(path), false);
    for (const std::string& operand :
         paths.empty() ? std::span<const std::string>() : std::span(operands)) {
        const auto real = real_path(operand);
        if (!real) continue;
        const std::string own_place = real_place(operand);
        for (auto& [place, is_used] : excluded) {
            if (is_within(*real, place) || own_place == place) {
                places_.insert(operand);
            } else if (is_within(place, *real)) {
                places_.insert(operand + (operand.ends_with('/') ? "" : "/") +
                               relative_path(place, *real));
            } else {
                continue;
            }
            is_used = true;
        }
    }
    for (std::size_t i = 0; i < paths.size(); ++i) {
        const auto& [place, is_used] = excluded[i];
        if (!is_used || !exists(place)) warnings_.push_back(leaves_nothing_out(paths[i], place));
    }
}

void record_excluded_paths(Scope& scope, const std::string& root, const Notify& notify) {
    const bool is_one_tree = scope.paths == std::vector<std::string>{"."};
    std::vector<std::string> rules;
    for (const std::string& path : std::exchange(scope.walk.excluded_paths, {})) {
        const std::string place = real_place(path);
        if (is_within(root, place))
            throw Failure("--exclude-path " + path + " would leave everything out");
        const std::string relative = relative_path(place, root);
        const auto overlaps = [&](const std::string& operand) {
            return is_within(relative, operand) || is_within(operand, relative);
        };
        const bool is_in_scope =
            is_within(place, root) && std::any_of(scope.paths.begin(), scope.paths.end(), overlaps);
        if (!is_in_scope || !exists(place))
            notify(Severity::warning, leaves_nothing_out(path, place));
        if (!is_in_scope) continue;
        if (is_one_tree) scope.walk.excludes.push_back(GlobList::literal(relative));
        if (!is_one_tree) rules.push_back(GlobList::literal(relative) + " skip");
    }
    scope.rules = scope.rules.followed_by(rules);
}

}  // namespace fhash
