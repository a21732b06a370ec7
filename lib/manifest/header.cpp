#include "manifest/header.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "fs/status.hpp"

namespace fhash {

std::string beside_manifest(const std::string& manifest, std::string_view suffix) {
    const auto real = real_path(manifest);
    if (!real && !real.error().is_absence()) throw Failure(manifest, real.error());
    return (real ? *real : manifest) + std::string(suffix);
}

// A manifest inside a tree that it lists travels with that tree, and must then check the copy.
bool is_kept_by_repair(std::string_view path) {
    const std::string mark = std::string(damaged_suffix) + '/';
    for (std::size_t at = path.find(mark); at != path.npos; at = path.find(mark, at + 1)) {
        const auto manifest = status_of(std::string(path.substr(0, at)));
        if (manifest && manifest->type == FileType::file) return true;
    }
    return false;
}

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
    return real_root(instead.empty() ? recorded_root(header, location) : instead);
}

}  // namespace fhash
