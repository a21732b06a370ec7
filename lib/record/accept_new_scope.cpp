#include <fcntl.h>

#include "base/path.hpp"
#include "base/text.hpp"
#include "record/acceptance.hpp"
#include "walk/coverage.hpp"
#include "walk/excluded_paths.hpp"
#include "walk/named_paths.hpp"

namespace fhash {
namespace {

std::vector<std::string> paths_to_add(const std::vector<std::string>& names,
                                      const std::string& root) {
    std::vector<std::string> paths;
    for (const std::string& name : names) {
        const std::string path = NamedPaths("--add", {name}).resolve(root).value_or(paths).front();
        if (const auto status = status_at(AT_FDCWD, join_path(root, path).c_str(), false); !status)
            throw Failure("--add " + name, status.error());
        paths.push_back(path);
    }
    return paths;
}

void add_operand(Scope& scope, const std::string& operand) {
    // Otherwise the new one's walk might not reach them, or not in the same way.
    if (scope.walk.excludes.empty() && !scope.walk.one_file_system) {
        std::erase_if(scope.paths, [&](const std::string& path) {
            return is_within(path, operand) &&
                   !std::binary_search(scope.followed.begin(), scope.followed.end(), path);
        });
    }
    const auto place = std::lower_bound(scope.paths.begin(), scope.paths.end(), operand);
    if (place == scope.paths.end() || *place != operand) scope.paths.insert(place, operand);
}

Scope changed_scope(Scope scope, const ScopeChange& change, const std::vector<std::string>& added,
                    const std::string& root, const Notify& notify) {
    for (const std::string& operand : added) add_operand(scope, operand);
    if (change.rules) {
        scope.rules = *change.rules;
        scope.xattrs = true;
    }
    scope.walk.excludes.insert(scope.walk.excludes.end(), change.excludes.begin(),
                               change.excludes.end());
    scope.walk.excluded_paths = change.excluded_paths;
    record_excluded_paths(scope, root, notify);
    return scope;
}

/// The record, with what is newly watched from the file, and without what no longer is.
Entry rescoped(Entry recorded, const Entry& found, bool had_xattrs) {
    if (recorded.type != found.type || !found.error.empty()) return recorded;
    const bool was_sound = recorded.check_error == 0;
    if (!had_xattrs) recorded.xattrs = found.xattrs;
    if (!recorded.flags) recorded.flags = found.flags;
    if (!recorded.nlink) recorded.nlink = found.nlink;
    if (recorded.checksums.empty() != found.checksums.empty() && was_sound) {
        recorded.checksums = found.checksums;
        recorded.size = found.size;
        recorded.mtime = found.mtime;
    }
    return recorded;
}

class NewScope final : public Acceptance {
public:
    NewScope(const ScopeChange& change, ManifestCheck& check, const Notify& notify)
        : notify_(notify),
          had_xattrs_(check.header.scope.xattrs),
          added_(paths_to_add(change.added, check.root)),
          old_(check.header.scope),
          new_rule_(check.rule) {
        Scope& scope = check.header.scope;
        const auto device_of = [&](std::string_view path) {
            return status_of(join_path(check.root, path)).or_fail(path).id.device;
        };
        for (const std::string& operand : added_) {
            if (scope.walk.one_file_system && old_.holds(operand, true) &&
                device_of(operand) != device_of(old_.operand_of(operand)))
                newly_entered_.push_back(operand);
        }
        scope = changed_scope(scope, change, added_, check.root, notify);
        new_.emplace(scope);
        new_rule_.by_path = scope.rules;
    }

    // The verdicts are by the old rules, so what is ok may be taken as it is.
    void prepare(Comparison::Options& options) override { options.finds_moves = false; }

    // Without its digest, a damaged file could neither be found again nor repaired.
    void survey(const MoveTracer& verdicts, const std::optional<Verdict>& /*top*/) override {
        for (std::size_t i = 0; i < verdicts.verdict_count(); ++i) {
            const Verdict verdict = verdicts.verdict(i);
            if (!verdict.before || !verdict.before->corrupt) continue;
            const std::string& path = verdict.before->path;
            if (goes_out(verdict) || new_rule_.by_path.of(path, false).watch == Watch::perms)
                throw Failure(
                    path +
                    " is marked corrupt, and the new scope would drop its digest; nothing "
                    "was written. Repair it, or name it with --accept, first");
        }
    }

    std::optional<UpdatePlan::Decision> choose(const Verdict& verdict) const override {
        if (goes_out(verdict))
            return UpdatePlan::Decision{.report = judge({.before = verdict.before}, {})};
        if (verdict.status == Status::ok || comes_in(verdict)) return std::nullopt;
        UpdatePlan::Decision decision = UpdatePlan::refuse(verdict);
        if (!decision.entry || !verdict.after) return decision;
        decision.entry = rescoped(std::move(*decision.entry), *verdict.after, had_xattrs_);
        // What is no longer watched has not been read, which the old rules take for a change.
        if (judge({decision.entry, verdict.after}, new_rule_).status == Status::ok)
            decision.report = {{verdict.before, verdict.after}};
        return decision;
    }

    bool note(const UpdatePlan::Decision& decision) override {
        const bool is_dropped = goes_out(decision.report);
        dropped_ += is_dropped ? 1 : 0;
        left_ += decision.report.refused ? 1 : 0;
        return !is_dropped && !decision.report.refused;
    }

    std::uint64_t finish() override {
        if (dropped_ > 0)
            notify_(Severity::note, counted(dropped_, "path") + " went out of the scope");
        if (left_ > 0)
            notify_(
                Severity::warning,
                counted(left_, "difference") +
                    " left unaccepted, as only the scope was to change; 'fhash verify' names them");
        return 0;
    }

private:
    bool goes_out(const Verdict& verdict) const {
        return verdict.before && new_ &&
               !new_->holds(verdict.before->path, verdict.before->is_folder()) &&
               verdict.before->path != ".";
    }

    bool comes_in(const Verdict& verdict) const {
        const Entry& found = verdict.subject();
        return !verdict.before && (!old_.holds(found.path, found.is_folder()) ||
                                   std::any_of(newly_entered_.begin(), newly_entered_.end(),
                                               [&](const std::string& mount) {
                                                   return is_within(found.path, mount);
                                               }));
    }

    const Notify& notify_;
    bool had_xattrs_;
    std::vector<std::string> added_;
    std::vector<std::string> newly_entered_;  // mounts at which -x had stopped
    Coverage old_;
    std::optional<Coverage> new_;
    Rule new_rule_;
    std::uint64_t dropped_ = 0;
    std::uint64_t left_ = 0;
};

}  // namespace

std::unique_ptr<Acceptance> accept_new_scope(const ScopeChange& change, ManifestCheck& check,
                                             const Notify& notify) {
    return std::make_unique<NewScope>(change, check, notify);
}

}  // namespace fhash
