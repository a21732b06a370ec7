#include "dedup/link_targets.hpp"

#include <unistd.h>

#include <map>

#include "base/path.hpp"
#include "fs/guarded_file.hpp"
#include "walk/tree_source.hpp"

namespace fhash::dedup {
namespace {

bool leads_nowhere(const Error& error) {
    return error.is_absence() || error.code == ELOOP || error.code == EACCES;
}

/// The real paths at which the scan enters a file system. A bind mount has others too.
using Entrances = std::multimap<FileId, std::string>;

void add_entrance(const std::string& folder, Entrances& entrances) {
    if (const auto status = status_of(folder)) entrances.emplace(status->id, folder);
}

std::vector<std::string> other_names(const std::string& real, const Entrances& entrances) {
    std::vector<std::string> names;
    for (std::string_view above = real;; above = parent_path(above)) {
        const auto status = status_of(std::string(above));
        const auto [first, end] = entrances.equal_range(status ? status->id : FileId());
        for (auto entrance = first; entrance != end; ++entrance)
            names.push_back(normal_path(join_path(entrance->second, relative_path(real, above))));
        if (above == "/") return names;
    }
}

/// Gives each link's path as printed, and with its folder resolved.
void for_each_link(Executor& executor, const FileSet& selection, Entrances& entrances,
                   const std::function<void(const std::string&, const std::string&)>& visit) {
    const WalkOptions options{.excludes = selection.walk.excludes,
                              .one_file_system = selection.walk.one_file_system};
    std::vector<std::string> tops = selection.operands;
    std::set<std::string> walked;
    while (!tops.empty()) {
        const std::string top = std::move(tops.back());
        tops.pop_back();
        const auto root = real_path(top + "/.");
        if (!root && is_followed_link({top})) visit(top, real_folder_path(top).or_fail(top));
        if (!root && !leads_nowhere(root.error())) throw Failure(top, root.error());
        // Of what is absent or forbidden, the search for files will tell.
        if (!root || !walked.insert(*root).second) continue;
        add_entrance(*root, entrances);
        TreeSource source(executor, {.root = *root, .scope = {.paths = {"."}, .walk = options}},
                          say_nothing);
        for (Entries batch; !(batch = source.next_batch()).empty();) {
            for (const Entry& entry : batch) {
                if (entry.is_folder() && !entry.error.empty() &&
                    access(entry.location.path.c_str(), R_OK | X_OK) == 0)
                    throw Failure(join_path(top, entry.path) +
                                  ": cannot look for links: " + entry.error);
                if (entry.is_mount) add_entrance(entry.location.path, entrances);
                if (entry.type != FileType::symlink) continue;
                visit(join_path(top, entry.path), entry.location.path);
                if (selection.walk.follow_links) tops.push_back(join_path(top, entry.path));
            }
        }
    }
}

}  // namespace

void LinkTargets::find(Executor& executor, const FileSet& selection, const IsKept& is_kept_link) {
    // A kept link to a folder keeps the links in that folder too, which the walk may have passed.
    for (bool has_new_folder = true; std::exchange(has_new_folder, false);) {
        Entrances entrances;
        for_each_link(executor, selection, entrances,
                      [&](const std::string& printed, const std::string& link) {
                          const auto target = real_path(link);
                          // First, since a link that leads nowhere is no match for a pattern.
                          if (!target && leads_nowhere(target.error())) return;
                          if (target) targets_.insert(*target);
                          if (!is_kept_link(printed, link) && !is_kept(link)) return;
                          if (!target) throw Failure(printed, target.error());
                          if (!is_kept(*target) && real_path(*target + "/.")) has_new_folder = true;
                          kept_.insert(*target);
                      });
        for (auto* const paths : {&targets_, &kept_}) {
            for (const std::string& path : std::vector(paths->begin(), paths->end())) {
                for (std::string& name : other_names(path, entrances))
                    paths->insert(std::move(name));
            }
        }
    }
}

bool LinkTargets::contains(std::string_view real, std::string_view named) const {
    for (; real != "/" && !is_within(named, real); real = parent_path(real)) {
        if (targets_.contains(real)) return true;
    }
    return false;
}

bool LinkTargets::is_kept(std::string_view real) const {
    for (; !kept_.contains(real); real = parent_path(real)) {
        if (real == "/" || real == ".") return false;
    }
    return true;
}

}  // namespace fhash::dedup
