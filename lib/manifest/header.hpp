#pragma once

#include <string>
#include <vector>

#include "base/timestamp.hpp"
#include "entry/entry.hpp"
#include "entry/scope.hpp"
#include "entry/share.hpp"

namespace fhash {

inline constexpr std::string_view manifest_format = "fhash-manifest";
/// A manifest has version 2 only if it requires a feature that a reader of version 1 would
/// misjudge.
inline constexpr std::uint64_t newest_manifest_version = 2;
inline constexpr std::string_view several_algorithms_feature = "digests";
inline constexpr std::string_view rules_feature = "rules";
inline constexpr std::string_view parity_feature = "parity";

// The folders beside a manifest.
inline constexpr std::string_view parity_suffix = ".parity";
inline constexpr std::string_view damaged_suffix = ".damaged";

/// How much of its history file belongs to a manifest.
struct HistoryExtent {
    /// The bytes from `start` on hold every change after this generation. 0: there is no history.
    std::uint64_t since = 0;
    std::uint64_t start = 0;
    std::uint64_t bytes = 0;
};

struct Header {
    AlgorithmList algorithms{sha256()};
    /// When the scan began.
    Timestamp created;
    std::uint64_t generation = 1;
    /// As recorded: absolute, or relative to the manifest's own folder.
    std::string root;
    Scope scope;
    /// The root folder itself, as ".", if it is an operand.
    std::optional<Entry> top;
    HistoryExtent history;
    ParityShare parity;
    /// The JSON members that this release does not know.
    std::string unknown;
};

/// The path with that suffix beside the manifest, or beside what it is a link to.
std::string beside_manifest(const std::string& manifest, std::string_view suffix);
/// Whether it lies in some MANIFEST.damaged, which the user is told to delete.
bool is_kept_by_repair(std::string_view path);

/// How a manifest stored at `location` (a real path, or "") records the real folder `root`.
std::string root_to_record(const std::string& root, const Scope& scope,
                           const std::string& location);
/// The folder that the header of a manifest stored at `location` means. Throws if it cannot tell.
std::string recorded_root(const Header& header, const std::string& location);
/// The real path of that folder, or of `instead` if that is given. Throws unless it is there.
std::string existing_root(const Header& header, const std::string& location,
                          const std::string& instead);

}  // namespace fhash
