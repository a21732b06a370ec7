#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "entry/rules.hpp"

namespace fhash {

struct WalkOptions {
    std::vector<std::string> excludes;
    bool one_file_system = false;
    bool follow_links = false;
    /// As the user has named them. A manifest records them as patterns or rules.
    std::vector<std::string> excluded_paths;

    bool operator==(const WalkOptions&) const = default;
};

/// One of `count` parts of a set of paths, the same on every machine and in every release.
struct Shard {
    std::uint32_t index = 1;  // from 1
    std::uint32_t count = 1;

    /// "K/N".
    static Result<Shard> parse(std::string_view text);
    std::string text() const;
    bool is_whole() const { return count == 1; }
    bool holds(std::string_view path) const;

    bool operator==(const Shard&) const = default;
};

/// What was walked and how, so that verify and update walk as sum did.
struct Scope {
    /// The operands, relative to the root and sorted. "." is the root itself.
    std::vector<std::string> paths;
    /// Those of them that were links, pipes or devices, and stand for what they lead to or hold.
    std::vector<std::string> followed;
    WalkOptions walk;
    bool xattrs = false;
    Rules rules;
    Shard shard;
    /// The JSON members of its record that this release does not know.
    std::string unknown;

    /// By a pattern, a rule or a shard, so that a folder may have held more than is recorded.
    bool may_leave_out_names() const;

    bool operator==(const Scope&) const = default;
};

/// How the second differs, in words, such as "added the rule /opt/ skip".
std::vector<std::string> scope_changes(const Scope& before, const Scope& after);

}  // namespace fhash
