#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fhash {

/// Patterns with gitignore's rules: the last one that matches decides, and "!" negates.
class GlobList {
public:
    GlobList() = default;
    /// Throws a Failure for a pattern that is too long.
    explicit GlobList(const std::vector<std::string>& patterns);

    /// `path` is relative to the top of the walk.
    bool matches(std::string_view path, bool is_folder) const;

private:
    struct Glob {
        std::vector<std::string> parts;  // between the slashes
        bool folders_only = false;
        bool negated = false;
    };

    std::vector<Glob> globs_;
};

}  // namespace fhash
