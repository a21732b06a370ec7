#include "entry/scope.hpp"

#include <xxhash.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace fhash {

Result<Shard> Shard::parse(std::string_view text) {
    const std::size_t slash = text.find('/');
    const auto index = parse_number<std::uint32_t>(text.substr(0, slash));
    const auto count = parse_number<std::uint32_t>(text.substr(slash + 1));
    if (slash == std::string_view::npos || !index || !count || *index < 1 || *index > *count) {
        return Error{0, "'" + std::string(text) + "' is not a shard K/N with K from 1 to N"};
    }
    return Shard{*index, *count};
}

std::string Shard::text() const { return std::to_string(index) + "/" + std::to_string(count); }

bool Shard::holds(std::string_view path) const {
    return is_whole() || XXH3_64bits(path.data(), path.size()) % count == index - 1;
}

bool Scope::may_leave_out_names() const {
    const auto skips = [](const std::string& rule) { return rule.ends_with(" skip"); };
    return !walk.excludes.empty() || !shard.is_whole() ||
           std::any_of(rules.lines().begin(), rules.lines().end(), skips);
}

std::vector<std::string> scope_changes(const Scope& before, const Scope& after) {
    using Lines = std::vector<std::string>;
    Lines changes;
    // Returns the lines that both have, in the order of `lines`.
    const auto name_extra = [&](const Lines& lines, const Lines& others, const std::string& words) {
        std::multiset<std::string_view> left(others.begin(), others.end());
        Lines common;
        for (const std::string& line : lines)
            left.extract(line) ? common.push_back(line) : changes.push_back(words + line);
        return common;
    };
    const auto compare = [&](const Lines& old, const Lines& now, const std::string& noun) {
        const Lines kept = name_extra(old, now, "removed the " + noun + ' ');
        if (name_extra(now, old, "added the " + noun + ' ') != kept)
            changes.push_back("changed the order of the " + noun + 's');
    };
    const auto compare_flag = [&](bool old, bool now, const std::string& option) {
        if (old != now) changes.push_back((now ? "turned on " : "turned off ") + option);
    };
    compare(before.paths, after.paths, "path");
    compare(before.followed, after.followed, "followed link");
    compare(before.walk.excludes, after.walk.excludes, "exclude");
    compare(before.rules.lines(), after.rules.lines(), "rule");
    compare_flag(before.walk.one_file_system, after.walk.one_file_system, "--one-file-system");
    compare_flag(before.walk.follow_links, after.walk.follow_links, "--follow");
    compare_flag(before.xattrs, after.xattrs, "--xattrs");
    if (before.shard != after.shard)
        changes.push_back("changed the shard to " + after.shard.text());
    return changes;
}

}  // namespace fhash
