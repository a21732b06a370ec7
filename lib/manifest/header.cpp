#include "manifest/header.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cstdlib>

#include "base/path.hpp"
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

Timestamp creation_time() {
    const char* const fixed = std::getenv("SOURCE_DATE_EPOCH");
    if (fixed == nullptr || *fixed == '\0') return {Timestamp::now().seconds, 0};
    const auto seconds = parse_number<std::int64_t>(fixed);
    if (!seconds) throw Failure("SOURCE_DATE_EPOCH is not a whole number of seconds");
    return {*seconds, 0};
}

// A manifest inside a tree that it lists travels with that tree, and must then check the copy.
std::string root_to_record(const std::string& root, const Scope& scope,
                           const std::string& location) {
    const auto holds_manifest = [&](const std::string& path) {
        return is_within(location, path == "." ? root : join_path(root, path));
    };
    if (location.empty() || std::none_of(scope.paths.begin(), scope.paths.end(), holds_manifest))
        return root;
    return relative_path(root, parent_path(location));
}

std::string recorded_root(const Header& header, const std::string& location) {
    if (header.root.starts_with('/')) return header.root;
    if (location.empty()) {
        throw Failure(
            "the manifest's root is relative to its own place, which a pipe does not have; give "
            "--root");
    }
    return normal_path(join_path(parent_path(location), header.root));
}

std::string existing_root(const Header& header, const std::string& location,
                          const std::string& instead) {
    const std::string root = instead.empty() ? recorded_root(header, location) : instead;
    const auto real = real_path(root + "/.");
    if (real) return *real;
    const std::string hint =
        real.error().is_absence() ? "; is its disk mounted? --root names another folder" : "";
    throw Failure("the root " + root + ": " + real.error().message + hint);
}

}  // namespace fhash
