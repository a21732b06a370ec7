#include "app/reports/changes.hpp"

#include <map>

#include "base/path.hpp"
#include "base/text.hpp"
#include "text/base64.hpp"

namespace fhash::app {
namespace {

/// As getfattr shows values: text in quotes, anything else as 0s and base64.
std::string shown_xattr(std::string_view value) {
    return printable(value) == value ? '"' + std::string(value) + '"' : "0s" + to_base64(value);
}

void add_xattr_changes(const Xattrs& before, const Xattrs& after, std::vector<Change>& changes) {
    std::map<std::string, Change> by_name;
    const auto of = [&](const std::string& name) -> Change& {
        return by_name.try_emplace(name, Change{"xattr " + name, "none", "none"}).first->second;
    };
    for (const auto& [name, value] : before) of(name).before = shown_xattr(value);
    for (const auto& [name, value] : after) of(name).after = shown_xattr(value);
    for (auto& [name, change] : by_name) {
        if (change.before != change.after) changes.push_back(std::move(change));
    }
}

}  // namespace

std::vector<Change> describe_changes(const Verdict& verdict) {
    if (!verdict.before || !verdict.after) return {};
    const Entry& before = *verdict.before;
    const Entry& after = *verdict.after;
    const Changes& changed = verdict.changes;
    std::vector<Change> changes;
    if (changed.type)
        changes.push_back(
            {"type", std::string(type_name(before.type)), std::string(type_name(after.type))});
    if (changed.mode)
        changes.push_back(
            {"mode", mode_text(before.mode.value_or(0)), mode_text(after.mode.value_or(0))});
    if (changed.uid)
        changes.push_back(
            {"uid", std::to_string(before.uid.value_or(0)), std::to_string(after.uid.value_or(0))});
    if (changed.gid)
        changes.push_back(
            {"gid", std::to_string(before.gid.value_or(0)), std::to_string(after.gid.value_or(0))});
    if (changed.xattrs) add_xattr_changes(before.xattrs, after.xattrs, changes);
    if (changed.target) changes.push_back({"target", before.target, after.target});
    return changes;
}

std::string describe_subject(const Verdict& verdict, const std::string& root) {
    const std::string slash = verdict.subject().is_folder() ? "/" : "";
    std::string text = join_path(root, verdict.subject().path) + slash;
    if (verdict.before && verdict.has_moved())
        text += " (from " + verdict.before->path + slash + ")";
    if (verdict.status == Status::unreadable) text += ": " + error_of(verdict);
    // Named only beside other changes, which would otherwise seem to be all.
    const char* separator = verdict.changes.content ? ": content changed, " : ": ";
    for (const Change& change : describe_changes(verdict))
        text += std::exchange(separator, ", ") + change.what + " " + change.before + " -> " +
                change.after;
    return text;
}

std::string error_of(const Verdict& verdict) {
    if (verdict.after && !verdict.after->error.empty()) return verdict.after->error;
    if (verdict.before && verdict.before->access != Access::none) return verdict.before->error;
    return "could not be read when it was recorded: " +
           (verdict.before ? verdict.before->error : "");
}

}  // namespace fhash::app
