#include "app/reports/changes.hpp"

#include <map>

#include "app/reports/privileges.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "fs/inode_flags.hpp"
#include "text/base64.hpp"

namespace fhash::app {
namespace {

/// As getfattr shows values: text in quotes, anything else as 0s and base64.
std::string shown_xattr(std::string_view name, std::string_view value, bool in_words) {
    if (std::string words = in_words ? xattr_in_words(name, value) : ""; !words.empty())
        return words;
    return printable(value) == value ? '"' + std::string(value) + '"' : "0s" + to_base64(value);
}

void add_xattr_changes(const Xattrs& before, const Xattrs& after, bool in_words,
                       std::vector<Change>& changes) {
    std::map<std::string, Change> by_name;
    const auto of = [&](const std::string& name) -> Change& {
        return by_name.try_emplace(name, Change{"xattr " + name, "none", "none"}).first->second;
    };
    for (const auto& [name, value] : before) of(name).before = shown_xattr(name, value, in_words);
    for (const auto& [name, value] : after) of(name).after = shown_xattr(name, value, in_words);
    for (auto& [name, change] : by_name) {
        if (change.before != change.after) changes.push_back(std::move(change));
    }
}

std::string shown_flags(const Entry& entry) {
    return entry.flags.value_or(0) == 0 ? "none" : inode_flags_text(entry.flags.value_or(0));
}

std::string shown_size(const Entry& entry) { return entry.size ? std::to_string(*entry.size) : ""; }

std::string shown_mtime(const Entry& entry) { return entry.mtime ? entry.mtime->to_seconds() : ""; }

std::vector<std::string> describe_entry(const Entry& entry) {
    std::string facts(type_name(entry.type));
    if (!entry.target.empty()) facts += " to " + entry.target;
    if (entry.mode) facts += ", mode " + mode_text(*entry.mode);
    if (entry.uid && entry.gid)
        facts += ", owner " + std::to_string(*entry.uid) + ":" + std::to_string(*entry.gid);
    if (entry.size) facts += ", size " + shown_size(entry);
    if (entry.mtime) facts += ", mtime " + shown_mtime(entry);
    if (entry.flags.value_or(0) != 0) facts += ", chattr " + shown_flags(entry);
    std::vector<std::string> lines{facts};
    for (const auto& [name, value] : entry.xattrs)
        lines.push_back("xattr " + name + " " + shown_xattr(name, value, true));
    if (!entry.checksums.empty())
        lines.push_back(std::string(entry.checksums[0].algorithm->name) + " " +
                        entry.checksums[0].digest.hex());
    return lines;
}

std::string describe_damage(const Damage& damage, Status status) {
    constexpr std::size_t most_named = 16;
    std::string text;
    for (std::size_t i = 0; i < std::min(damage.ranges.size(), most_named); ++i)
        text += (i == 0 ? "bytes " : ", ") + std::to_string(damage.ranges[i].begin) + '-' +
                std::to_string(damage.ranges[i].end - 1);
    if (damage.ranges.size() > most_named)
        text += " and " + counted(damage.ranges.size() - most_named, "more range");
    if (status == Status::repaired || damage.is_only_located) return text;
    return text + (text.empty() ? "" : "; ") +
           (damage.is_repairable ? "repairable from parity" : "beyond repair from parity");
}

}  // namespace

std::vector<std::string> describe_details(const Verdict& verdict) {
    if (verdict.status == Status::ok || verdict.status == Status::unreadable || verdict.parity_of)
        return {};
    if (!verdict.before || !verdict.after || verdict.changes.type)
        return describe_entry(verdict.subject());
    if (!verdict.changes.content) return {};
    const Entry& before = *verdict.before;
    const Entry& after = *verdict.after;
    const auto both = [](const std::string& what, const std::string& old, const std::string& now) {
        if (old == now) return now.empty() ? "" : what + " " + now + " as recorded";
        return what + " " + old + (old.empty() || now.empty() ? "" : " -> ") + now;
    };
    std::vector<std::string> lines{both("size", shown_size(before), shown_size(after)),
                                   both("mtime", shown_mtime(before), shown_mtime(after))};
    std::erase(lines, "");
    for (std::size_t i = 0; i < before.checksums.size(); ++i) {
        const Checksum* const now = after.checksums.find(*before.checksums[i].algorithm);
        if (now == nullptr) continue;
        lines.push_back("old " + before.checksums[i].digest.hex());
        lines.push_back("new " + now->digest.hex());
    }
    return lines;
}

std::vector<Change> describe_changes(const Verdict& verdict, bool in_words) {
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
    if (changed.xattrs) add_xattr_changes(before.xattrs, after.xattrs, in_words, changes);
    if (changed.flags) changes.push_back({"flags", shown_flags(before), shown_flags(after)});
    if (changed.nlink)
        changes.push_back({"nlink", std::to_string(before.nlink.value_or(0)),
                           std::to_string(after.nlink.value_or(0))});
    if (changed.mtime)
        changes.push_back({"mtime", before.mtime.value_or(Timestamp()).to_nanoseconds(),
                           after.mtime.value_or(Timestamp()).to_nanoseconds()});
    if (changed.target) changes.push_back({"target", before.target, after.target});
    return changes;
}

std::string describe_subject(const Verdict& verdict, const std::string& root, bool in_words) {
    const std::string slash = verdict.subject().is_folder() ? "/" : "";
    std::string text = join_path(root, verdict.subject().path) + slash;
    if (verdict.before && verdict.has_moved())
        text += " (from " + verdict.before->path + slash + ")";
    if (verdict.status == Status::unreadable) text += ": " + error_of(verdict);
    // Named only beside other changes, which would otherwise seem to be all.
    const char* separator = verdict.changes.content ? ": content changed, " : ": ";
    for (const Change& change : describe_changes(verdict, in_words))
        text += std::exchange(separator, ", ") + change.what + " " + change.before + " -> " +
                change.after;
    if (verdict.parity_of) text += " (the parity of " + verdict.parity_of->path + ")";
    if (const std::string damage =
            verdict.damage ? describe_damage(*verdict.damage, verdict.status) : "";
        !damage.empty())
        text += ": " + damage;
    return text;
}

std::string error_of(const Verdict& verdict) {
    if (verdict.after && !verdict.after->error.empty()) return verdict.after->error;
    if (verdict.before && verdict.before->access != Access::none) return verdict.before->error;
    return "could not be read when it was recorded: " +
           (verdict.before ? verdict.before->error : "");
}

}  // namespace fhash::app
