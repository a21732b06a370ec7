#include "walk/walker.hpp"

#include <fcntl.h>

#include <climits>

#include "base/limits.hpp"
#include "base/path.hpp"

namespace fhash {

Walker::Walker(const WalkOptions& options, OwnFiles own_files, Notify notify)
    : options_(options),
      excludes_(options.excludes),
      own_files_(std::move(own_files)),
      notify_(std::move(notify)) {}

void Walker::begin(Location start) { begin({{"", std::move(start)}}); }

void Walker::begin(std::map<std::string, Location> starts) {
    levels_.clear();
    starts_ = std::move(starts);
}

std::optional<WalkEntry> Walker::next() {
    while (true) {
        while (!levels_.empty() && levels_.back().next == levels_.back().listing.size())
            levels_.pop_back();
        if (levels_.empty() && starts_.empty()) return std::nullopt;
        auto entry = start_comes_first()
                         ? visit_start(std::move(starts_.extract(starts_.begin()).mapped()))
                         : visit_next_name();
        if (entry) return entry;
    }
}

bool Walker::start_comes_first() const {
    if (levels_.empty() || starts_.empty()) return levels_.empty();
    const Level& level = levels_.back();
    const auto [name, type] = level.listing[level.next];
    return starts_.begin()->first <
           level.prefix + std::string(name) + (type == FileType::dir ? "/" : "");
}

std::optional<WalkEntry> Walker::visit_next_name() {
    Level& level = levels_.back();
    const auto [name, type] = level.listing[level.next++];
    if (own_files_.holds(level.id, name)) return std::nullopt;

    WalkEntry entry{.location = {.followed = level.origin.followed}, .type = type};
    std::string& path = entry.location.path;
    path.reserve(level.prefix.size() + name.size());
    path.append(level.prefix).append(name);
    const bool is_folder = type == FileType::dir;
    if (!starts_.empty() && (starts_.contains(path) || starts_.contains(path + '/')))
        return std::nullopt;
    if (excludes_.matches(std::string_view(path).substr(level.origin.prefix_size), is_folder))
        return std::nullopt;
    if (path < skip_to_ && (!is_folder || path + '/' < skip_to_) && !skip_to_.starts_with(path))
        return std::nullopt;

    if (options_.follow_links) {
        entry.location.followed = type == FileType::symlink ? level.prefix.size() : path.size();
    }
    if (is_folder) descend(entry, level.origin);
    return entry;
}

std::optional<WalkEntry> Walker::visit_start(Location start) {
    WalkEntry entry{.location = std::move(start), .is_start = true};
    const std::string& path = entry.location.path;
    const auto status = resolver_.status(entry.location);
    if (!status) {
        entry.error = status.error();
        return entry;
    }
    entry.status = *status;
    entry.type = status->type;
    if (entry.type == FileType::dir) {
        const std::size_t prefix_size = path.size() + (path.ends_with('/') ? 0 : 1);
        Origin origin{prefix_size,
                      entry.location.follows_last() ? prefix_size : entry.location.followed};
        if (options_.one_file_system) origin.device = status->id.device;
        descend(entry, origin);
    } else if (own_files_.holds(path) || excludes_.matches(base_name(path), false)) {
        return std::nullopt;
    }
    return entry;
}

void Walker::descend(WalkEntry& folder, Origin origin) {
    const std::string& path = folder.location.path;
    const auto fail = [&](const Error& error) { folder.error = error; };
    if (path.size() + 1 + NAME_MAX > limits::path_length) return fail(Error::system(ENAMETOOLONG));

    const auto on_another_file_system = [&] {
        return origin.device && folder.status && folder.status->id.device != origin.device;
    };
    if (origin.device) {
        // Opening a mount point could wake an automounter or be forbidden.
        if (const auto status = resolver_.status(folder.location)) folder.status = *status;
        if (on_another_file_system()) return;
    }
    const auto opened = resolver_.open(folder.location, O_DIRECTORY);
    if (!opened) return fail(opened.error());
    folder.status = opened->status;
    if (on_another_file_system() || closes_loop(folder)) return;

    auto listing = Listing::read(opened->fd.get(), options_.follow_links);
    if (!listing) return fail(listing.error());
    levels_.push_back(
        {path.ends_with('/') ? path : path + '/', opened->status.id, std::move(*listing), origin});
}

// The folder then stands in the walk without its content, which has been or will be visited.
bool Walker::closes_loop(const WalkEntry& folder) {
    for (const Level& level : levels_) {
        if (level.id != folder.status->id) continue;
        notify_(Severity::warning,
                folder.location.path + ": not entered, as it is a loop back to " + level.prefix);
        return true;
    }
    return false;
}

}  // namespace fhash
