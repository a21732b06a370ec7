#include "baseline/audit.hpp"

#include "base/path.hpp"
#include "baseline/scrub_state.hpp"
#include "walk/coverage.hpp"
#include "walk/examine.hpp"
#include "walk/tree_source.hpp"

namespace fhash {
namespace {

bool is_scrub_state(const std::string& path) {
    try {
        Input input(path);
        ScrubState::read(input);
        return true;
    } catch (const Failure&) {
        return false;
    }
}

/// Also one that no manifest has come to name, as after a kill or `update -o`.
bool is_history_file(const std::string& path) {
    const auto file = HistoryFile::named(base_name(path));
    return file && Input(path).peek().starts_with(history_opening) &&
           HistoryFile::of(path, file->generation).digest == file->digest;
}

}  // namespace

std::vector<Verdict> audit_history(const TreeCheck& check) {
    const History history = check.baseline.history();
    if (history.is_absent() && !history.folder().empty())
        check.baseline.notify()(
            Severity::note,
            history.folder() + " is missing, so earlier generations cannot be rebuilt");
    std::vector<Verdict> verdicts;
    for (const History::Link& link : history.links()) {
        if (link.is_intact()) continue;
        Verdict& verdict = verdicts.emplace_back(Verdict{.is_of_history = true});
        Entry& recorded = verdict.before.emplace(link.file.entry(history.folder()));
        recorded.path = check.shown(recorded.path);
        verdict.status = link.is_missing()          ? Status::missing
                         : link.found.error.empty() ? Status::corrupt
                                                    : Status::unreadable;
        if (!link.is_missing()) verdict.after.emplace(link.found).path = recorded.path;
    }
    return verdicts;
}

void audit_folder(const TreeCheck& check, const VerdictSink& add) {
    using Part = BaselineFolder::Part;
    Baseline& baseline = check.baseline;
    const BaselineFolder& folder = baseline.folder();
    if (folder.path().empty() || !is_within(folder.path(), check.root) ||
        !Coverage(check.scope).holds(check.shown(folder.path()), true))
        return;
    Tree tree{.root = check.root, .scope = {.paths = {check.shown(folder.path())}}};
    for (const std::string& path : folder.unmigrated())
        tree.scope.paths.push_back(check.shown(path));
    std::sort(tree.scope.paths.begin(), tree.scope.paths.end());
    if (baseline.header().parity) tree.own_files.add_folder(folder[Part::parity]);
    // Whoever is at work there has a lock and drafts.
    const auto is_in_use = [&](const std::string& path, const std::string& target,
                               const std::string& locked) {
        return parent_path(path) == parent_path(target) &&
               base_name(path).starts_with(temporary_prefix(base_name(target))) &&
               !is_stale(path, locked);
    };

    const History history = baseline.history();
    const auto is_accounted_for = [&](const Entry& entry) {
        const std::string& path = entry.location.path;
        if (entry.is_folder()) return path == folder.path() || path == history.folder();
        if (!entry.is_file()) return false;
        if (path == folder[Part::damage]) return baseline.damage().error().empty();
        if (path == folder[Part::state]) return is_scrub_state(path);
        if (is_in_use(path, folder[Part::damage], folder[Part::damage]) ||
            is_in_use(path, folder[Part::state], folder[Part::state]) ||
            is_in_use(path, folder.next_history(), folder.manifest()))
            return true;
        const auto is_that = [&](const History::Link& link) { return link.found.path == path; };
        return (path == folder.first_history() && baseline.header().history.bytes > 0) ||
               (parent_path(path) == history.folder() &&
                (std::any_of(history.links().begin(), history.links().end(), is_that) ||
                 is_history_file(path)));
    };
    TreeSource source(baseline.executor(), std::move(tree), say_nothing);
    Resolver resolver;
    for (Entries batch; !(batch = source.next_batch()).empty();) {
        for (Entry& entry : batch) {
            if (entry.is_file()) examine(entry, resolver, check.scope.xattrs);
            if (entry.access != Access::gone &&
                (!entry.error.empty() || entry.is_privileged() || !is_accounted_for(entry)))
                add(judge({.after = std::move(entry)}, {}));
        }
    }
}

}  // namespace fhash
