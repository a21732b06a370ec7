#include "record/rerooting.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/path.hpp"
#include "base/text.hpp"
#include "walk/coverage.hpp"

namespace fhash {
namespace {

using Glob = GlobList::Glob;
using Patterns = std::vector<std::string>;

constexpr std::string_view everything = "/**";

/// As an anchored pattern, from its part number `first` on.
std::string tail_of(const Glob& glob, std::size_t first) {
    std::string text;
    for (std::size_t i = first; i < glob.parts.size(); ++i) text += '/' + glob.parts[i];
    return glob.folders_only ? text + '/' : text;
}

/// A pattern, once the names of a folder's path have been matched against it.
struct Descent {
    Descent(const Glob& glob, std::string_view folder) {
        const std::size_t end = glob.parts.size();
        for (folder = folder == "." ? "" : folder; !folder.empty();) {
            const std::string name(take_until(folder, "/"));
            for (std::size_t part : std::exchange(next_parts, {})) {
                for (; part < end && glob.parts[part] == "**"; ++part) next_parts.insert(part);
                if (part == end || fnmatch(glob.parts[part].c_str(), name.c_str(), 0) == 0)
                    next_parts.insert(std::min(part + 1, end));
            }
            has_matched |= next_parts.erase(end) > 0;
        }
    }

    /// Those with which a match may go on inside the folder.
    std::set<std::size_t> next_parts{0};
    /// The folder, or one above it.
    bool has_matched = false;
};

Patterns excludes_within(const Patterns& excludes, std::string_view folder) {
    if (folder == ".") return excludes;
    Patterns inner;
    const GlobList list(excludes);
    for (const Glob& glob : list.globs()) {
        if (!glob.anchored) {
            inner.push_back(glob.text);
            continue;
        }
        for (const std::size_t part : Descent(glob, folder).next_parts)
            inner.push_back((glob.negated ? "!" : "") + tail_of(glob, part));
    }
    return inner;
}

/// With the root in `to`. Blanks are escaped, as a rule needs them.
std::string placed_in(std::string_view to, const std::string& pattern) {
    std::string placed = to == "." ? "" : GlobList::literal(to);
    if (pattern == everything && !placed.empty()) return placed;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
        if (pattern[i] == ' ' || pattern[i] == '\t') placed += '\\';
        if (pattern[i] == '\\') placed += pattern[i++];
        if (i < pattern.size()) placed += pattern[i];
    }
    return placed;
}

Patterns rerooted_rules(const Rules& rules, const Rerooting& move) {
    Patterns lines;
    for (std::size_t i = 0; i < rules.lines().size(); ++i) {
        const Glob& glob = rules.globs()[i];
        const std::string words = rules.lines()[i].substr(glob.text.size());
        // A rule holds for all that is below what it matches.
        const Descent descent(glob, move.from);
        if (descent.has_matched) {
            lines.push_back(placed_in(move.to, std::string(everything)) + words);
        } else if (!glob.anchored && move.to == ".") {
            lines.push_back(rules.lines()[i]);
        } else {
            for (const std::size_t part : descent.next_parts)
                lines.push_back(placed_in(move.to, tail_of(glob, part)) + words);
        }
    }
    return lines;
}

void add_rerooted(const Patterns& paths, const Rerooting& move, Patterns& to) {
    for (const std::string& path : paths) {
        if (auto moved = move.apply(path)) to.push_back(std::move(*moved));
    }
}

void expect_no_overlap(const std::vector<PlacedScope>& parts) {
    std::multimap<std::string, const PlacedScope*, std::less<>> owners;
    for (const PlacedScope& part : parts) {
        for (const std::string& path : part.scope.paths)
            owners.emplace(normal_path(join_path(part.folder, path)), &part);
    }
    for (const auto& [path, part] : owners) {
        for (std::string_view above = path;; above = parent_path(above)) {
            const auto other = owners.lower_bound(above);
            if (other != owners.end() && other->first == above && other->second != part)
                throw Failure(part->name + " and " + other->second->name +
                              " cannot be joined: their folders overlap");
            if (above == ".") break;
        }
    }
}

void expect_same_options(const PlacedScope& first, const PlacedScope& other) {
    const auto options_of = [](const Scope& scope) {
        return Scope{.walk = {.one_file_system = scope.walk.one_file_system,
                              .follow_links = scope.walk.follow_links},
                     .xattrs = scope.xattrs,
                     .shard = scope.shard};
    };
    const auto changes = scope_changes(options_of(first.scope), options_of(other.scope));
    if (!changes.empty())
        throw Failure(other.name + " cannot be joined with " + first.name + ": it has " +
                      changes.front());
}

/// A manifest's excludes hold for each of its operands, so one part's own become rules.
void add_as_rules(const PlacedScope& part, const std::string& operand, Patterns& rules) {
    const GlobList excludes(part.scope.walk.excludes);
    for (const Glob& glob : excludes.globs()) {
        if (glob.negated)
            throw Failure(part.name + " can be joined only with manifests that have the same " +
                          "excludes, because of " + glob.text);
        rules.push_back(placed_in(operand, tail_of(glob, 0)) + " skip");
    }
}

}  // namespace

std::optional<std::string> Rerooting::apply(std::string_view path) const {
    if (!is_within(path, from)) return std::nullopt;
    if (path == from) return to;
    return join_path(to, from == "." ? path : path.substr(from.size() + 1));
}

Scope scope_within(const Scope& whole, const std::string& folder) {
    const Rerooting move{.from = folder};
    Scope scope = whole;
    scope.paths.clear();
    scope.followed.clear();
    add_rerooted(whole.paths, move, scope.paths);
    add_rerooted(whole.followed, move, scope.followed);
    std::erase(scope.followed, ".");
    const std::string operand(Coverage(whole).operand_of(folder));
    if (!operand.empty() && operand != folder) {
        scope.walk.excludes = excludes_within(
            whole.walk.excludes, Rerooting{.from = operand}.apply(folder).value_or("."));
        if (!scope.paths.empty() && scope.walk.excludes != whole.walk.excludes)
            throw Failure(folder + " cannot be split off: the excludes mean something else in " +
                          join_path(folder, scope.paths.front()) + ", which is an operand");
        scope.paths.emplace_back(".");
    }
    std::ranges::sort(scope.paths);
    scope.rules = Rules(rerooted_rules(whole.rules, move), "the rules");
    return scope;
}

Scope merged_scope(const std::vector<PlacedScope>& parts) {
    expect_no_overlap(parts);
    const Scope& first = parts.front().scope;
    Scope scope{.walk = first.walk, .xattrs = first.xattrs, .unknown = first.unknown};
    const bool shares_excludes = std::ranges::all_of(parts, [&](const PlacedScope& part) {
        return part.scope.walk.excludes == first.walk.excludes;
    });
    if (!shares_excludes) scope.walk.excludes.clear();
    Patterns rules;
    for (const PlacedScope& part : parts) {
        expect_same_options(parts.front(), part);
        add_rerooted(part.scope.followed, {.to = part.folder}, scope.followed);
        for (const std::string& path : part.scope.paths) {
            const std::string& operand =
                scope.paths.emplace_back(normal_path(join_path(part.folder, path)));
            for (std::string& line : rerooted_rules(part.scope.rules, {path, operand}))
                rules.push_back(std::move(line));
            if (!shares_excludes) add_as_rules(part, operand, rules);
        }
    }
    std::ranges::sort(scope.paths);
    std::ranges::sort(scope.followed);
    scope.rules = Rules(rules, "the rules");
    return scope;
}

}  // namespace fhash
