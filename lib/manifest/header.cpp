#include "manifest/header.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "fs/status.hpp"

namespace fhash {

void set_root(Header& header, const std::string& root, const std::string& location) {
    const auto holds_manifest = [&](const std::string& path) {
        return is_within(location, path == "." ? root : join_path(root, path));
    };
    // A manifest inside its tree travels with it. If all else there is lost, it must still not
    // check the original.
    const bool is_inside =
        !location.empty() &&
        std::any_of(header.scope.paths.begin(), header.scope.paths.end(), holds_manifest);
    header.root = is_inside ? relative_path(root, parent_path(location)) : root;
    header.home = is_inside || location.empty() ? "" : parent_path(location);
    header.drafted_in.clear();
}

std::string recorded_root(const Header& header, const std::string& location) {
    if (header.root.starts_with('/') && header.home.starts_with('/') && !location.empty() &&
        header.home != parent_path(location) && header.drafted_in != parent_path(location)) {
        std::string here =
            normal_path(join_path(parent_path(location), relative_path(normal_path(header.root),
                                                                       normal_path(header.home))));
        const auto is_here = [&](const std::string& path) {
            const auto status = status_of(join_path(here, path));
            return status || !status.error().is_absence();
        };
        if (std::any_of(header.scope.paths.begin(), header.scope.paths.end(), is_here)) return here;
    }
    if (header.root.starts_with('/')) return header.root;
    if (location.empty()) {
        throw Failure(
            "the manifest's root is relative to its own place, which a pipe does not have; give "
            "--root");
    }
    return normal_path(join_path(parent_path(location), header.root));
}

}  // namespace fhash
