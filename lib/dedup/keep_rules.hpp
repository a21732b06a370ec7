#pragma once

#include <set>

#include "entry/glob.hpp"

namespace fhash::dedup {

/// The patterns of --keep. One that matches too much is harmless and one that matches too little is
/// not, so each is tried on a file and its folders in every way that a user may write their paths:
/// below an operand, as printed, and absolute. The last pattern that matches decides.
class KeepRules {
public:
    KeepRules(const std::vector<std::string>& patterns, const std::vector<std::string>& operands);

    bool empty() const { return patterns_.empty(); }
    /// `absolute` are the file's absolute paths, with and without links resolved.
    bool protects(const std::string& path, const std::vector<std::string>& absolute);
    /// The patterns that have matched no file.
    std::vector<std::string> unmatched() const;

private:
    std::vector<std::string> patterns_;
    GlobList globs_;
    std::vector<bool> matched_;
    std::set<std::string, std::less<>> prefixes_;
};

/// Follows each pattern by one for the very name that it spells, such as "Live [2019]" or "!new".
std::vector<std::string> with_exact_names(const std::vector<std::string>& patterns);

/// For a path that was given, and not found below an operand. What the patterns are relative to is
/// then not known, so it is excluded if it would be as seen from any folder on its way.
bool excludes_named_path(const GlobList& excludes, std::string_view path, bool is_folder);

/// Calls `visit(path, is_folder)` for each folder that leads to a relative path, and then for it.
template <class Visit>
void for_each_level(std::string_view path, Visit visit) {
    for (std::size_t end = path.find('/'); end != path.npos; end = path.find('/', end + 1))
        visit(path.substr(0, end), true);
    visit(path, false);
}

}  // namespace fhash::dedup
