#include "compare/verdict.hpp"

#include <map>

#include "base/text.hpp"
#include "text/base64.hpp"

namespace fhash {
namespace {

/// As getfattr shows values: text in quotes, anything else as 0s and base64.
std::string shown(std::string_view value) {
    return printable(value) == value ? '"' + std::string(value) + '"' : "0s" + to_base64(value);
}

void add_xattr_changes(const Xattrs& before, const Xattrs& after, std::vector<Change>& changes) {
    if (before == after) return;
    std::map<std::string, Change> by_name;
    const auto of = [&](const std::string& name) -> Change& {
        return by_name.try_emplace(name, Change{"xattr " + name, "none", "none"}).first->second;
    };
    for (const auto& [name, value] : before) of(name).before = shown(value);
    for (const auto& [name, value] : after) of(name).after = shown(value);
    for (auto& [name, change] : by_name) {
        if (change.before != change.after) changes.push_back(std::move(change));
    }
}

std::vector<Change> metadata_changes(const Entry& recorded, const Entry& found) {
    std::vector<Change> changes;
    const auto compare = [&](const char* what, auto before, auto after, auto text) {
        if (before && after && before != after)
            changes.push_back({what, text(*before), text(*after)});
    };
    const auto decimal = [](std::uint32_t id) { return std::to_string(id); };
    compare("mode", recorded.mode, found.mode, mode_text);
    compare("uid", recorded.uid, found.uid, decimal);
    compare("gid", recorded.gid, found.gid, decimal);
    add_xattr_changes(recorded.xattrs, found.xattrs, changes);
    return changes;
}

}  // namespace

Verdict judge(const Entry& recorded, const Entry& found) {
    Verdict verdict{.path = found.path, .type = found.type};
    if (recorded.type != found.type) {
        verdict.status = Status::modified;
        verdict.changes = {{"type", std::string(type_name(recorded.type)),
                            std::string(type_name(found.type)), false}};
    } else if (!found.error.empty() || !recorded.error.empty()) {
        verdict.status = Status::unreadable;
        verdict.error = !found.error.empty()
                            ? found.error
                            : "could not be read when it was recorded: " + recorded.error;
    } else {
        verdict.changes = metadata_changes(recorded, found);
        const bool other_size = recorded.size && found.size && recorded.size != found.size;
        if (recorded.target != found.target) {
            verdict.status = Status::modified;
            verdict.changes.push_back({"target", recorded.target, found.target, false});
        } else if (recorded.digest != found.digest || other_size) {
            verdict.status =
                recorded.same_size_and_mtime(found) ? Status::corrupt : Status::modified;
        } else if (!verdict.changes.empty()) {
            verdict.status = Status::metadata;
        }
    }
    return verdict;
}

}  // namespace fhash
