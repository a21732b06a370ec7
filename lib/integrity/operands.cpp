#include "integrity/operands.hpp"

#include <fcntl.h>

#include <map>

#include "base/path.hpp"

namespace fhash {
namespace {

struct Operand {
    bool is_folder;
    bool followed;
};

using Operands = std::map<std::string, Operand, std::less<>>;

std::optional<Error> add_operand(const std::string& given, Operands& operands) {
    const auto target = status_of(given);
    if (!target) return target.error();
    // A link keeps its own name, so that verify notices when it is made to lead elsewhere.
    const auto path = real_folder_path(given);
    if (!path) return path.error();
    const auto own = status_at(AT_FDCWD, path->c_str(), false);
    if (!own) return own.error();
    operands[*path] = {target->type == FileType::dir,
                       own->type != FileType::file && own->type != FileType::dir};
    return std::nullopt;
}

bool lies_in_another(std::string_view path, const Operands& operands) {
    while (path != "/") {
        path = parent_path(path);
        if (operands.contains(path)) return true;
    }
    return false;
}

}  // namespace

std::string place_operands(const std::vector<std::string>& given, Scope& scope,
                           const Notify& notify) {
    Operands operands;
    for (const std::string& path : given) {
        if (const auto error = add_operand(path, operands))
            notify(Severity::error, path + ": " + error->message);
    }
    std::erase_if(operands,
                  [&](const auto& operand) { return lies_in_another(operand.first, operands); });
    if (operands.empty()) throw Failure("there is nothing to make a manifest of");

    const auto& [first, kind] = *operands.begin();
    if (operands.size() == 1 && kind.is_folder) {
        scope.paths = {"."};
        return real_path(first).or_fail(first);
    }
    std::string_view root = parent_path(first);
    for (const auto& [path, operand] : operands) {
        while (!is_within(path, root)) root = parent_path(root);
    }
    for (const auto& [path, operand] : operands) {
        scope.paths.push_back(path.substr(root == "/" ? 1 : root.size() + 1));
        if (operand.followed) scope.followed.push_back(scope.paths.back());
    }
    return std::string(root);
}

}  // namespace fhash
