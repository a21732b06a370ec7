#include "app/terminal/read_estimates.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "container/container.hpp"
#include "source/operand.hpp"

namespace fhash::app {
namespace {

bool is_file_or_folder(const std::string& operand) {
    const auto status = status_of(operand);
    return operand != "-" && status &&
           (status->type == FileType::file || status->type == FileType::dir);
}

}  // namespace

ProgressBar::Goal goal_of(const TreeCheck& check, std::optional<Seconds> time_limit) {
    ProgressBar::Goal goal{
        .walk = check.scope.walk, .shards = check.scope.shard.count, .time_limit = time_limit};
    for (const Shard& shard : check.selection.shards)
        goal.shards = std::max<std::size_t>(goal.shards, shard.count);
    for (const std::string& path : check.selection.paths.value_or(check.scope.paths)) {
        if (path == "." || is_plain_relative(path))
            goal.paths.push_back(join_path(check.root, path));
    }
    return goal;
}

ProgressBar::Goal goal_of_lists(std::vector<std::string> lists, std::string root) {
    return {.estimate = [lists = std::move(lists),
                         root = std::move(root)](const std::function<bool()>& keep_going) {
        ReadContext context({.jobs = 1}, say_nothing);
        Executor executor(context);
        std::uint64_t total = 0;
        for (const std::string& name : lists) {
            if (!is_file_or_folder(name) || Container::is_at(name)) continue;
            const auto list = open_operand(executor, name,
                                           {.folders = OperandOptions::Folders::as_manifest,
                                            .bags = OperandOptions::Bags::as_manifests});
            if (!list->has_only_files()) continue;
            const auto entries = list->entries({});
            for (Entries batch; !(batch = entries->next_batch()).empty();) {
                for (const Entry& entry : batch) {
                    if (!keep_going()) return total;
                    const auto status = status_of(root.empty() ? list->place_of(entry.path)
                                                               : join_path(root, entry.path));
                    total += status ? status->size : 0;
                }
            }
        }
        return total;
    }};
}

}  // namespace fhash::app
