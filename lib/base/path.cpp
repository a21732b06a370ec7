#include "base/path.hpp"

#include <filesystem>

namespace fhash {
namespace {

std::string_view without_trailing_slashes(std::string_view path) {
    while (path.size() > 1 && path.back() == '/') path.remove_suffix(1);
    return path;
}

}  // namespace

std::string join_path(std::string_view folder, std::string_view name) {
    if (folder.empty() || folder == "." || name.starts_with('/')) return std::string(name);
    std::string path;
    path.reserve(folder.size() + 1 + name.size());
    path = folder;
    if (!path.ends_with('/')) path += '/';
    return path += name;
}

std::string_view parent_path(std::string_view path) {
    const std::size_t slash = without_trailing_slashes(path).rfind('/');
    if (slash == std::string_view::npos) return ".";
    return without_trailing_slashes(path.substr(0, slash + 1));
}

std::string_view base_name(std::string_view path) {
    path = without_trailing_slashes(path);
    return path.substr(path.rfind('/') + 1);
}

bool is_within(std::string_view path, std::string_view folder) {
    if (folder == ".") return !path.starts_with('/');
    return path.starts_with(folder) &&
           (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
}

std::string relative_path(std::string_view path, std::string_view folder) {
    return std::filesystem::path(path).lexically_relative(folder);
}

std::string normal_path(std::string_view path) {
    const std::string normal = std::filesystem::path(path).lexically_normal();
    return std::string(without_trailing_slashes(normal));
}

bool is_plain_relative(std::string_view path) {
    if (path.find('\0') != std::string_view::npos) return false;
    while (true) {
        const std::size_t slash = path.find('/');
        const std::string_view part = path.substr(0, slash);
        if (part.empty() || part == "." || part == "..") return false;
        if (slash == std::string_view::npos) return true;
        path.remove_prefix(slash + 1);
    }
}

}  // namespace fhash
