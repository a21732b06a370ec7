#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/timestamp.hpp"
#include "entry/entry.hpp"
#include "entry/scope.hpp"
#include "entry/share.hpp"

namespace fhash {

inline constexpr std::string_view manifest_format = "fhash-manifest";
inline constexpr std::uint64_t newest_manifest_version = 2;
inline constexpr std::string_view several_algorithms_feature = "digests";
inline constexpr std::string_view rules_feature = "rules";
inline constexpr std::string_view parity_feature = "parity";

/// What a manifest says of its history.
struct HistoryExtent {
    /// The history holds every change after this generation. 0: there is none.
    std::uint64_t since = 0;
    /// The name of its newest file.
    std::string head;
    /// Of its file of version 1: where the changes after `since` begin, and where its lines end.
    std::uint64_t start = 0;
    std::uint64_t bytes = 0;

    bool exists() const { return !head.empty() || bytes > 0; }
};

struct Header {
    AlgorithmList algorithms{sha256()};
    /// When the scan began.
    Timestamp created;
    std::uint64_t generation = 1;
    /// As recorded: absolute, or relative to the manifest's own folder.
    std::string root;
    /// If the root is absolute: the folder in which the manifest was written. Where the manifest is
    /// found in another, its tree may have been copied along.
    std::string home;
    /// Where it was written, if it is to be moved to its home.
    std::string drafted_in;
    Scope scope;
    /// The root folder itself, as ".", if it is an operand.
    std::optional<Entry> top;
    HistoryExtent history;
    ParityShare parity;
    /// The version of each package, if the manifest holds dpkg's database.
    std::map<std::string, std::string> packages;
    /// The JSON members that this release does not know.
    std::string unknown;
};

/// Records the real folder `root` in the header of a manifest that is to be stored at `location`,
/// which is a real path or "".
void set_root(Header& header, const std::string& root, const std::string& location);
/// The folder that the header of a manifest stored at `location` means. Throws if it cannot tell.
std::string recorded_root(const Header& header, const std::string& location);

}  // namespace fhash
