#include "walk/folder.hpp"

#include <fcntl.h>

#include <algorithm>
#include <climits>

#include "base/limits.hpp"
#include "base/path.hpp"
#include "fs/identity.hpp"

namespace fhash {
namespace {

bool is_followed(const Scope& scope, std::string_view path) {
    return std::binary_search(scope.followed.begin(), scope.followed.end(), path);
}

Location locate(const WalkRules& rules, const std::string& path) {
    if (rules.root.empty()) return {path};
    if (path == ".") return {rules.prefix};
    Location location{rules.prefix + path, rules.prefix.size()};
    if (rules.scope.walk.follow_links || is_followed(rules.scope, path)) return {location.path};
    for (std::string_view folder = parent_path(path); folder != "."; folder = parent_path(folder)) {
        if (is_followed(rules.scope, folder))
            location.followed = rules.prefix.size() + folder.size() + 1;
    }
    return location;
}

bool is_operand(std::span<const WalkOperand> operands, const std::string& path) {
    for (const std::string& key : {path, path + '/'}) {
        const auto found = std::partition_point(
            operands.begin(), operands.end(),
            [&](const WalkOperand& operand) { return operand.order_key() < key; });
        if (found != operands.end() && found->order_key() == key) return true;
    }
    return false;
}

void drop_unwanted(Folder& folder, const OpenFile& opened, std::size_t origin_size,
                   const WalkRules& rules, std::span<const WalkOperand> operands) {
    const bool needs_path = !operands.empty() || !rules.scope.walk.excludes.empty() ||
                            !rules.scope.rules.empty() || !rules.excluded_places.empty() ||
                            rules.selection.restricts_paths();
    const auto spellings = rules.checks_excludes
                               ? rules.hints.spellings_of(folder.prefix, rules.prefix)
                               : std::vector<std::string>();
    std::string path = needs_path ? folder.prefix : "";
    folder.listing.erase_if([&](Listing::Name name) {
        if (const auto own = rules.own_files.find(folder.location.path, opened.status.id, name.text,
                                                  name.type)) {
            if (own->is_stale) folder.stale_files.push_back(folder.prefix + std::string(name.text));
            return true;
        }
        if (!needs_path) return false;
        path.replace(folder.prefix.size(), std::string::npos, name.text);
        const bool is_folder = name.type == FileType::dir;
        const std::string_view below_operand = std::string_view(path).substr(origin_size);
        if (rules.checks_excludes)
            rules.hints.notice(below_operand, is_folder, spellings, name.text);
        return !rules.selection.reaches(rules.relative(path), is_folder) ||
               rules.excludes.matches(below_operand, is_folder) ||
               rules.excluded_places.holds(path) ||
               rules.scope.rules.prunes(rules.relative(path), name.type) ||
               (!operands.empty() && is_operand(operands, path));
    });
}

}  // namespace

std::string WalkOperand::order_key() const {
    return type == FileType::dir && !location.path.ends_with('/') ? location.path + '/'
                                                                  : location.path;
}

std::optional<WalkOperand> examine_operand(const WalkRules& rules, const std::string& path,
                                           Resolver& resolver) {
    if (rules.reads_standard_input && path == "-")
        return WalkOperand{{path}, FileType::file, Access::standard_input};
    if (!rules.selection.reaches(path, true) && !rules.selection.reaches(path, false))
        return std::nullopt;
    WalkOperand operand{locate(rules, path)};
    if (rules.is_copy && rules.root != "/") operand.location.root = rules.prefix.size();
    const auto status = resolver.status(operand.location);
    if (!status) {
        operand.error = status.error().code;
        return operand;
    }
    operand.type = status->type;
    const std::string& place = operand.location.path;
    if (rules.checks_excludes) rules.hints.notice_operand(place, operand.type == FileType::dir);
    if (rules.excluded_places.holds(place) || rules.scope.rules.prunes(path, operand.type))
        return std::nullopt;
    if (operand.type == FileType::dir) return operand;
    if (rules.own_files.holds(place) || rules.excludes.matches(base_name(place), false))
        return std::nullopt;

    const bool has_content = operand.type == FileType::block_device ||
                             (rules.reads_pipes && operand.type != FileType::file);
    if (has_content && (rules.root.empty() || is_followed(rules.scope, path)))
        operand.access = Access::stream;
    return operand;
}

Location Folder::location_of(std::string_view own_prefix, std::size_t index,
                             bool follow_links) const {
    const auto [name, type] = listing[index];
    Location child{.followed = origin.value_or(Origin()).followed, .root = location.root};
    child.path.reserve(own_prefix.size() + name.size());
    child.path.append(own_prefix).append(name);
    if (follow_links)
        child.followed = type == FileType::symlink ? own_prefix.size() : child.path.size();
    return child;
}

void list_folder(Folder& folder, const WalkRules& rules, std::span<const WalkOperand> operands,
                 Resolver& resolver, bool ahead_of_need) {
    constexpr std::uint64_t largest_held_ahead = 256 * kib;
    const WalkOptions& options = rules.scope.walk;
    const std::string& path = folder.location.path;
    const auto fail = [&](const Error& error) { folder.error = error; };
    if (path.size() + 1 + NAME_MAX > limits::path_length) return fail(Error::system(ENAMETOOLONG));

    const auto is_beyond_mount = [&] {
        return folder.is_beyond_mount = options.one_file_system && folder.origin && folder.status &&
                                        folder.status->id.device != folder.origin->device;
    };
    const auto take_status = [&] {
        if (const auto status = resolver.status(folder.location)) folder.status = *status;
    };
    // Opening a mount point could wake an automounter or be forbidden.
    if (options.one_file_system || !folder.origin) take_status();
    if (is_beyond_mount()) return;
    const auto names = rules.selection.names_within(rules.relative(path));
    const auto opened = resolver.open(folder.location, O_DIRECTORY);
    if (!opened) return fail(opened.error());
    const int fd = opened->fd.get();
    folder.status = opened->status;
    folder.has_unique_id = has_unique_id(*opened);
    if (!rules.root.empty()) {
        folder.is_mount =
            (folder.parent_device && folder.parent_device != folder.status->id.device) ||
            is_mount_point(fd).value_or(false);
    }
    folder.postponed = ahead_of_need && !names && opened->status.size > largest_held_ahead;
    if (is_beyond_mount() || folder.postponed) return;

    folder.prefix = path.ends_with('/') ? path : path + '/';
    Listing::Follow follow;
    if (options.follow_links) {
        follow = [&](const char* name) {
            return folder.location.root == 0 ? status_at(fd, name, true)
                                             : resolver.status({.path = folder.prefix + name,
                                                                .root = folder.location.root});
        };
    }
    auto listing = names ? Listing::look_up(fd, *names, follow) : Listing::read(fd, follow);
    if (!listing) return fail(listing.error());
    folder.listing = std::move(*listing);
    if (!folder.origin) {
        const std::size_t size = folder.prefix.size();
        folder.origin = {size, folder.location.follows_last() ? size : folder.location.followed,
                         opened->status.id.device};
    }
    drop_unwanted(folder, *opened, folder.origin->prefix_size, rules, operands);
    for (std::size_t i = 0; i < folder.listing.size(); ++i) {
        if (folder.listing[i].type == FileType::dir) folder.subfolders.push_back(i);
    }
}

}  // namespace fhash
