#include "dedup/link_targets.hpp"

#include "base/path.hpp"
#include "walk/tree_source.hpp"

namespace fhash::dedup {
namespace {

bool leads_nowhere(const Error& error) {
    return error.is_absence() || error.code == ELOOP || error.code == EACCES;
}

void for_each_link(Executor& executor, const FileSet& selection,
                   const std::function<void(const std::string&, const std::string&)>& visit) {
    const WalkOptions options{.excludes = selection.walk.excludes,
                              .one_file_system = selection.walk.one_file_system};
    for (const std::string& operand : selection.operands) {
        const auto root = real_path(operand + "/.");
        if (!root) continue;  // it is no folder, or the search for files will say what is wrong
        TreeSource source(executor, {.root = *root, .scope = {.paths = {"."}, .walk = options}},
                          say_nothing);
        for (Entries batch; !(batch = source.next_batch()).empty();) {
            for (const Entry& entry : batch) {
                if (entry.type == FileType::symlink)
                    visit(join_path(operand, entry.path), entry.location.path);
            }
        }
    }
}

}  // namespace

void LinkTargets::find(Executor& executor, const FileSet& selection, const IsKept& is_kept) {
    // A link to a folder keeps the links in that folder too, which the walk may have passed.
    for (bool has_new_folder = true; std::exchange(has_new_folder, false);) {
        for_each_link(executor, selection,
                      [&](const std::string& printed, const std::string& link) {
                          const auto target = real_path(link);
                          // First, since a link that leads nowhere is no match for a pattern.
                          if (!target && leads_nowhere(target.error())) return;
                          if (!is_kept(printed, link) && !holds(link)) return;
                          if (!target) throw Failure(printed, target.error());
                          if (!holds(*target) && real_path(*target + "/.")) has_new_folder = true;
                          targets_.insert(*target);
                      });
    }
}

bool LinkTargets::holds(std::string_view real) const {
    for (; !targets_.contains(real); real = parent_path(real)) {
        if (real == "/" || real == ".") return false;
    }
    return true;
}

}  // namespace fhash::dedup
