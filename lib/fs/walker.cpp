#include "fs/walker.hpp"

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

void Walker::begin(Location start) {
    levels_.clear();
    start_ = std::move(start);
}

std::optional<WalkEntry> Walker::next() {
    if (start_) return visit_start(*std::exchange(start_, std::nullopt));
    while (!levels_.empty()) {
        Level& level = levels_.back();
        if (level.next == level.listing.size()) {
            levels_.pop_back();
            continue;
        }
        const auto [name, type] = level.listing[level.next++];
        if (own_files_.holds(level.id, name)) continue;

        WalkEntry entry{.location = {.followed = followed_}, .type = type};
        std::string& path = entry.location.path;
        path.reserve(level.prefix.size() + name.size());
        path.append(level.prefix).append(name);
        const auto relative = std::string_view(path).substr(levels_.front().prefix.size());
        if (excludes_.matches(relative, type == FileType::dir)) continue;
        if (!skip_to_.empty() && path < skip_to_ &&
            (type != FileType::dir || path + '/' < skip_to_) && !skip_to_.starts_with(path))
            continue;

        if (options_.follow_links) {
            entry.location.followed = type == FileType::symlink ? level.prefix.size() : path.size();
        }
        if (type == FileType::dir) descend(entry);
        return entry;
    }
    return std::nullopt;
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
        followed_ = entry.location.follows_last() ? prefix_size : entry.location.followed;
        descend(entry);
    } else if (own_files_.holds(path) || excludes_.matches(base_name(path), false)) {
        return std::nullopt;
    }
    return entry;
}

void Walker::descend(WalkEntry& folder) {
    const std::string& path = folder.location.path;
    const auto fail = [&](const Error& error) { folder.error = error; };
    if (path.size() + 1 + NAME_MAX > limits::path_length) return fail(Error::system(ENAMETOOLONG));

    const auto on_another_file_system = [&] {
        return options_.one_file_system && !levels_.empty() && folder.status &&
               folder.status->id.device != levels_.front().id.device;
    };
    if (options_.one_file_system) {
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
        {path.ends_with('/') ? path : path + '/', opened->status.id, std::move(*listing)});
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
