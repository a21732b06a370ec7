#include "walk/coverage.hpp"

#include <algorithm>

#include "base/path.hpp"

namespace fhash {

std::string_view Coverage::operand_of(std::string_view path) const {
    while (!std::binary_search(scope_.paths.begin(), scope_.paths.end(), path)) {
        if (path == ".") return "";
        path = parent_path(path);
    }
    return path;
}

bool Coverage::holds(std::string_view path, FileType type) const {
    const std::string_view operand = operand_of(path);
    if (operand.empty() || scope_.rules.of(path, type).watch == Watch::skip) return false;
    if (path == operand) return type == FileType::dir || !excludes_.matches(base_name(path), false);
    if (scope_.walk.excludes.empty() && scope_.rules.empty()) return true;
    const std::size_t prefix_size = operand == "." ? 0 : operand.size() + 1;
    for (; path != operand; path = parent_path(path), type = FileType::dir) {
        if (excludes_.matches(path.substr(prefix_size), type == FileType::dir) ||
            scope_.rules.prunes(path, type))
            return false;
    }
    return !scope_.rules.prunes(operand, true);
}

}  // namespace fhash
