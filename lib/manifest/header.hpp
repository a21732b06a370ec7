#pragma once

#include <string>
#include <vector>

#include "fs/walker.hpp"
#include "hash/algorithm.hpp"

namespace fhash {

inline constexpr std::string_view manifest_format = "fhash-manifest";
inline constexpr std::uint64_t manifest_version = 1;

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
    Shard shard;

    bool operator==(const Scope&) const = default;
};

struct Header {
    const Algorithm* algorithm = &sha256();
    /// When the scan began.
    Timestamp created;
    std::uint64_t generation = 1;
    /// As recorded: absolute, or relative to the manifest's own folder.
    std::string root;
    Scope scope;
};

/// Now, or SOURCE_DATE_EPOCH where that is set.
Timestamp creation_time();

/// How a manifest stored at `location` (a real path, or "") records the real folder `root`.
std::string root_to_record(const std::string& root, const Scope& scope,
                           const std::string& location);
/// The folder that the header of a manifest stored at `location` means. Throws if it cannot tell.
std::string recorded_root(const Header& header, const std::string& location);
/// The real path of that folder, or of `instead` if that is given. Throws unless it is there.
std::string existing_root(const Header& header, const std::string& location,
                          const std::string& instead);

}  // namespace fhash
