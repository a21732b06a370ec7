#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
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
    /// Whether a walk would leave it out: it matches, or a folder above it does.
    bool matches_any_level(std::string_view path, bool is_folder) const;
    /// Calls `take` with the number of each pattern that matches, negated or not.
    void for_each_match(std::string_view path, bool is_folder,
                        const std::function<void(std::size_t)>& take) const;

    /// The number of the last pattern that matches the path or a folder above it.
    std::optional<std::size_t> last_covering(std::string_view path, bool is_folder) const;
    /// Whether that pattern names its way into the folder, rather than matching at any depth.
    bool leads_into(std::size_t number, std::string_view folder) const;
    static bool has_wildcards(std::string_view pattern);
    /// The pattern that matches this relative path and no other.
    static std::string literal(std::string_view path);

    struct Glob {
        std::string text;
        std::vector<std::string> parts;  // between the slashes
        bool folders_only = false;
        bool negated = false;
        /// It is matched against the whole path, and not against any name.
        bool anchored = false;
    };

    const std::vector<Glob>& globs() const { return globs_; }

private:
    using Index = std::multimap<std::string, std::size_t, std::less<>>;

    /// A Bloom filter of the characters, and pairs of them, that a path has or a pattern demands.
    /// It rules out nearly every pattern that does not match in a few instructions.
    class Signature {
    public:
        static Signature of_path(std::string_view path);
        static Signature of_pattern(const std::vector<std::string>& parts);
        bool covers(const Signature& needed) const;

    private:
        void add(char previous, char c);

        std::array<std::uint64_t, 8> bits_{};
    };

    std::vector<Glob> globs_;
    std::vector<Signature> signatures_;  // one for each
    // Patterns without wildcards are looked up, so that thousands cost no more than a few.
    Index plain_names_;
    Index plain_paths_;
    std::vector<std::size_t> with_wildcards_;
};

}  // namespace fhash
