#include "walk/operands.hpp"

#include <fcntl.h>

#include <algorithm>
#include <map>

#include "base/path.hpp"
#include "fs/status.hpp"

namespace fhash {
namespace {

struct Operand {
    bool is_folder;
    bool followed;
};

using Operands = std::map<std::string, Operand, std::less<>>;

std::optional<Error> add_operand(const std::string& given, const std::string& root,
                                 Operands& operands) {
    const auto target = status_of(given);
    if (!target) return target.error();
    // A link keeps its own name, so that verify notices when it is made to lead elsewhere.
    const bool is_root = !root.empty() && normal_path(given) == normal_path(root);
    const auto path = is_root ? real_path(given) : real_folder_path(given);
    if (!path) return path.error();
    const auto own = status_at(AT_FDCWD, path->c_str(), false);
    if (!own) return own.error();
    operands[*path] = {target->type == FileType::dir,
                       own->type != FileType::file && own->type != FileType::dir};
    return std::nullopt;
}

}  // namespace

std::string place_operands(const std::vector<std::string>& given, const std::string& named_root,
                           Scope& scope, const Notify& notify) {
    Operands operands;
    for (const std::string& path : given) {
        if (const auto error = add_operand(path, named_root, operands))
            notify(Severity::error, path + ": " + error->message);
    }
    if (operands.empty()) throw Failure("there is nothing to make a manifest of");

    const auto& [first, kind] = *operands.begin();
    const std::string fixed = named_root.empty() ? "" : real_root(named_root);
    std::string_view root = kind.is_folder ? std::string_view(first) : parent_path(first);
    if (!fixed.empty()) root = fixed;
    for (const auto& [path, operand] : operands) {
        if (!fixed.empty() && !is_within(path, fixed))
            throw Failure(std::string(path).append(": is not inside --root ").append(named_root));
        while (!is_within(path, root)) root = parent_path(root);
    }
    for (const auto& [path, operand] : operands) {
        scope.paths.push_back(path == root ? "." : path.substr(root == "/" ? 1 : root.size() + 1));
        if (operand.followed && path != root) scope.followed.push_back(scope.paths.back());
    }
    std::sort(scope.paths.begin(), scope.paths.end());
    return real_path(std::string(root)).or_fail(root);
}

}  // namespace fhash
