#include "record/scope_change.hpp"

#include <fcntl.h>

#include "base/path.hpp"
#include "base/text.hpp"
#include "walk/excluded_paths.hpp"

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

Scope changed_scope(Scope scope, const ScopeRequest& change, const std::vector<std::string>& added,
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

}  // namespace

void expect_undamaged(Baseline& baseline, const Entry& record) {
    if (baseline.is_damaged(record))
        throw Failure(record.path +
                      " is corrupt or held, and the new scope would drop its digest; nothing "
                      "was written. Repair it, or name it with 'update --accept', first");
}

ScopeChange::ScopeChange(const ScopeRequest& request, TreeCheck& check)
    : check_(check), old_(check.scope), new_rule_(check.rule) {
    const std::vector<std::string> added = paths_to_add(request.added, check.root);
    const auto device_of = [&](std::string_view path) {
        return status_of(join_path(check.root, path)).or_fail(path).id.device;
    };
    for (const std::string& operand : added) {
        if (check.scope.walk.one_file_system && old_.holds(operand, true) &&
            device_of(operand) != device_of(old_.operand_of(operand)))
            newly_entered_.push_back(operand);
    }
    check.scope = changed_scope(check.scope, request, added, check.root, check.baseline.notify());
    new_.emplace(check.scope);
    new_rule_.by_path = check.scope.rules;
}

bool ScopeChange::goes_out(const Verdict& verdict) const {
    const Entry* const record = verdict.own_record();
    return record != nullptr && record->path != "." && new_ &&
           !new_->holds(record->path, record->type);
}

bool ScopeChange::comes_in(const Entry& found) const {
    return !old_.holds(found.path, found.type) ||
           std::any_of(newly_entered_.begin(), newly_entered_.end(),
                       [&](const std::string& mount) { return is_within(found.path, mount); });
}

Decision ScopeChange::decide(Verdict verdict, const UpdatePlan& plan) const {
    const Entry* const own = verdict.own_record();
    if (own == nullptr) {
        const Consent consent = comes_in(verdict.subject()) ? Consent::usual : Consent::refused;
        Decision decision = plan.decide(std::move(verdict), consent);
        decision.is_reported = consent == Consent::usual || !decision.report.refused;
        return decision;
    }
    const Entry record = *own;
    if (goes_out(verdict) || new_rule_.by_path.of(record.path, false).watch == Watch::perms)
        expect_undamaged(check_.baseline, record);
    if (goes_out(verdict)) return {.report = judge({.before = record}, {}), .is_reported = false};

    const std::optional<Entry> found = verdict.after;
    Decision decision = plan.decide(std::move(verdict), Consent::refused);
    decision.is_reported = !decision.report.refused;
    if (!decision.keeps_record || !found || found->type != record.type ||
        decision.report.borrows_record)
        return decision;
    decision.keeps_record = false;
    decision.entry = rescoped(record, *found, check_.baseline.header().scope.xattrs);
    // What is no longer watched has not been read, which the old rules take for a change.
    if (judge({decision.entry, found}, new_rule_).status == Status::ok)
        decision.report = {{record, found}};
    return decision;
}

void ScopeChange::count(const Decision& decision) {
    dropped_ += goes_out(decision.report) ? 1 : 0;
    left_ += decision.report.refused && !decision.is_reported ? 1 : 0;
}

void ScopeChange::report() const {
    const Notify& notify = check_.baseline.notify();
    if (dropped_ > 0) notify(Severity::note, counted(dropped_, "path") + " went out of the scope");
    if (left_ > 0)
        notify(Severity::warning,
               counted(left_, "difference") +
                   " left unaccepted, as only the scope was to change; 'fhash verify' names them");
}

}  // namespace fhash
