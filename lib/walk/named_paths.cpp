#include "walk/named_paths.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/path.hpp"
#include "fs/status.hpp"

namespace fhash {
namespace {

/// What `name` means from the current folder, if that is below the root. It need not exist.
std::optional<std::string> seen_from_here(const std::string& name, const std::string& root) {
    const auto here = real_path(".");
    std::vector<std::string> spellings{normal_path(join_path(here ? *here : "/", name))};
    if (const auto real = real_folder_path(name)) spellings.insert(spellings.begin(), *real);
    if (const auto real = real_path(name)) spellings.push_back(*real);
    for (const std::string& path : spellings) {
        if (is_within(path, root)) return relative_path(path, root);
    }
    return std::nullopt;
}

bool exists_below(const std::string& root, const std::string& path) {
    return !root.empty() && status_at(AT_FDCWD, join_path(root, path).c_str(), false);
}

}  // namespace

NamedPaths::NamedPaths(std::string option, const std::vector<std::string>& names)
    : option_(std::move(option)) {
    for (const std::string& name : names) names_.emplace_back(name);
}

std::vector<std::string> NamedPaths::meanings_of(const std::string& name,
                                                 const std::string& root) const {
    const auto from_here = root.empty() ? std::nullopt : seen_from_here(name, root);
    const std::string listed = normal_path(name);
    if (!from_here) return {listed};
    // A list may have absolute paths, or ones that lead out of its folder.
    if (listed != "." && !is_plain_relative(listed)) return {*from_here, listed};
    if (*from_here == listed || name == "." || name.starts_with("./")) return {*from_here};

    const auto exists = [&](const std::string& path) { return exists_below(root, path); };
    if (exists(*from_here) && exists(listed)) {
        throw Failure(option_ + " " + name + ": could be " + *from_here + " or " + listed +
                      "; give the absolute path");
    }
    if (exists(*from_here)) return {*from_here};
    if (exists(listed)) return {listed};
    return {*from_here, listed};  // deleted: the manifest will tell
}

NamedPaths::Paths NamedPaths::resolve(const std::string& root, const std::string& other_root) {
    meanings_.clear();
    for (Name& name : names_) {
        std::vector<std::string> paths = meanings_of(name.given, root);
        if (auto path = other_root.empty() ? std::nullopt : seen_from_here(name.given, other_root))
            paths.push_back(std::move(*path));
        std::erase_if(
            paths, [](const std::string& path) { return path != "." && !is_plain_relative(path); });
        if (paths.empty())
            throw Failure(option_ + " " + name.given + ": is not inside " +
                          (root.empty() ? "the tree" : root));
        for (std::string& path : paths) {
            name.exists |= exists_below(root, path);
            meanings_.emplace(std::move(path), &name);
        }
    }
    return resolved();
}

NamedPaths::Paths NamedPaths::resolve_for_list(const std::string& root) {
    meanings_.clear();
    for (Name& name : names_) {
        for (std::string& path : meanings_of(name.given, root)) {
            if (!root.empty()) meanings_.emplace(normal_path(join_path(root, path)), &name);
            meanings_.emplace(std::move(path), &name);
        }
    }
    return resolved();
}

NamedPaths::Paths NamedPaths::resolved() const {
    if (empty()) return std::nullopt;
    std::vector<std::string> paths;
    for (const auto& [path, name] : meanings_) paths.push_back(path);
    return paths;
}

void NamedPaths::notice(std::string_view path) {
    for (; !meanings_.empty(); path = parent_path(path)) {
        for (auto [meaning, end] = meanings_.equal_range(path); meaning != end; ++meaning) {
            if (!meaning->second->used) meaning->second->used = true;
        }
        if (path == "." || path == "/") break;
    }
}

void NamedPaths::expect_all_used() const {
    for (const Name& name : names_) {
        if (name.used) continue;
        throw Failure(option_ + " " + name.given +
                      (name.exists ? ": is in the tree, but a rule, an exclusion or the recorded "
                                     "paths leave it out"
                                   : ": neither recorded nor new in the tree"));
    }
}

}  // namespace fhash
