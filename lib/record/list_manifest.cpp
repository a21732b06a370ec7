#include "record/list_manifest.hpp"

#include "base/path.hpp"
#include "fs/resolver.hpp"

namespace fhash {
namespace {

std::string absolute(const std::string& path, const std::string& here) {
    std::string whole = join_path(here, path);
    // After a link, ".." is not what the text suggests.
    if (whole.find("/../") != std::string::npos) {
        if (auto real = real_folder_path(whole)) return std::move(*real);
    }
    return normal_listed_path(std::move(whole));
}

std::string deepest_folder(const ListedFiles& files) {
    std::string_view folder = parent_path(files.front().path);
    for (const Listed& file : files) {
        while (!is_within(parent_path(file.path), folder)) folder = parent_path(folder);
    }
    return std::string(folder);
}

bool leads_through_link(Resolver& resolver, const std::string& root, const std::string& path) {
    const auto own = resolver.status(Location::below(root, path));
    if (own) return own->type == FileType::symlink;
    return static_cast<bool>(resolver.status({join_path(root, path)}));
}

}  // namespace

// A list does not say whether it covers whole folders, so each file is an operand of its own: then
// neither the folders nor the files that the list left out count as added.
Header place_listed_files(ListedFiles& files, const std::string& folder,
                          const std::string& location) {
    const std::string here = real_path(".").or_fail("the current folder");
    for (Listed& file : files) file.path = absolute(file.path, here);
    const std::string tree = deepest_folder(files);
    const std::string root = is_within(tree, folder) ? folder : tree;
    for (Listed& file : files) file.path.erase(0, root == "/" ? 1 : root.size() + 1);
    sort_and_unite(files, root);

    Header header{.created = creation_time(), .scope = {.paths = {relative_path(tree, root)}}};
    // Every place is inside "/", and does not travel with it for that.
    set_root(header, root, tree == "/" ? "" : location);
    header.scope.paths.clear();
    Resolver resolver;
    for (const Listed& file : files) {
        if (!is_plain_relative(file.path)) throw Failure("a list names the root folder as a file");
        header.scope.paths.push_back(file.path);
        if (leads_through_link(resolver, root, file.path))
            header.scope.followed.push_back(file.path);
    }
    return header;
}

}  // namespace fhash
