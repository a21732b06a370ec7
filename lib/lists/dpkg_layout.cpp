#include "lists/dpkg_layout.hpp"

#include <fcntl.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>

#include "base/path.hpp"
#include "base/text.hpp"
#include "fs/listing.hpp"
#include "fs/resolver.hpp"
#include "lists/system_files.hpp"

namespace fhash {
namespace {

/// In the order in which dpkg reads them. It passes over names such as "x.dpkg-old".
std::vector<std::string> dpkg_config_files(const std::string& root) {
    constexpr std::string_view parts = "etc/dpkg/dpkg.cfg.d";
    const std::string folder = join_path(root, parts);
    const auto is_plain = [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '_' || c == '-';
    };
    std::vector<std::string> files;
    if (const auto opened = Fd::open(folder, O_RDONLY | O_DIRECTORY)) {
        const Listing listing = Listing::read(opened->get()).or_fail(folder);
        for (std::size_t i = 0; i < listing.size(); ++i) {
            const auto [name, type] = listing[i];
            if (type != FileType::dir && std::all_of(name.begin(), name.end(), is_plain))
                files.push_back(join_path(parts, name));
        }
    } else if (!opened.error().is_absence()) {
        throw Failure(folder, opened.error());
    }
    files.emplace_back("etc/dpkg/dpkg.cfg");
    return files;
}

}  // namespace

std::vector<std::string_view> paths_in_dpkg_list(std::string_view list) {
    std::vector<std::string_view> paths;
    while (!list.empty()) {
        std::string_view path = take_until(list, "\n");
        if (path.starts_with('/')) path.remove_prefix(1);
        if (is_plain_relative(path)) paths.push_back(path);
    }
    return paths;
}

DpkgLayout::DpkgLayout(const std::string& root) {
    read_diversions(root);
    for (const std::string& file : dpkg_config_files(root))
        read_filters(read_optional_system_file(root, file));
    Resolver resolver;
    for (const std::string_view top :
         {"bin", "sbin", "lib", "lib32", "lib64", "libo32", "libx32"}) {
        const auto target = resolver.link_target(Location::below(root, top));
        if (target && normal_path(join_path("/", *target)) == join_path("/usr", top))
            merged_.push_back(top);
    }
}

void DpkgLayout::read_diversions(const std::string& root) {
    const std::string file = "var/lib/dpkg/diversions";
    const std::string text = read_optional_system_file(root, file);
    std::string_view rest = text;
    for (std::size_t line = 1; !rest.empty(); line += 3) {
        const std::string_view from = take_until(rest, "\n");
        const std::string_view to = take_until(rest, "\n");
        const std::string_view by = take_until(rest, "\n");
        if (!from.starts_with('/') || !to.starts_with('/') || by.empty())
            throw Failure(join_path(root, file) + ": is damaged at line " + std::to_string(line));
        diversions_[std::string(from.substr(1))] = {normal_path(to).substr(1), std::string(by)};
    }
}

void DpkgLayout::read_filters(std::string_view config) {
    while (!config.empty()) {
        std::string_view text = trimmed(take_until(config, "\r\n"));
        const std::string_view option = take_until(text, "= \t");
        if (option != "path-exclude" && option != "path-include") continue;
        text.remove_prefix(std::min(text.find_first_not_of("= \t"), text.size()));
        if (text.size() > 1 && (text[0] == '"' || text[0] == '\'') && text.ends_with(text[0]))
            text = text.substr(1, text.size() - 2);
        filters_.push_back({std::string(text), option == "path-exclude"});
    }
}

std::string_view DpkgLayout::diverted(std::string_view package, std::string_view path) const {
    const auto found = diversions_.find(path);
    return found != diversions_.end() && found->second.by != package ? found->second.to : path;
}

std::string DpkgLayout::place(std::string_view package, std::string_view path) const {
    path = diverted(package, path);
    const bool is_merged = std::any_of(merged_.begin(), merged_.end(), [&](std::string_view top) {
        return path.size() > top.size() && is_within(path, top);
    });
    return join_path(is_merged ? "usr" : "", path);
}

bool DpkgLayout::is_excluded(std::string_view path) const {
    const std::string absolute = join_path("/", path);
    const auto last = std::find_if(filters_.rbegin(), filters_.rend(), [&](const Filter& filter) {
        return fnmatch(filter.glob.c_str(), absolute.c_str(), 0) == 0;
    });
    return last != filters_.rend() && last->excludes;
}

}  // namespace fhash
