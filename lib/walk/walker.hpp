#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/notice.hpp"
#include "entry/scope.hpp"
#include "fs/listing.hpp"
#include "fs/resolver.hpp"
#include "walk/glob.hpp"
#include "walk/own_files.hpp"

namespace fhash {

struct WalkEntry {
    Location location;
    FileType type = FileType::file;
    /// The path that the walk began with, rather than one that it found.
    bool is_start = false;
    /// Known for the start and for folders. Files are left to whoever opens them.
    std::optional<FileStatus> status;
    /// The start does not exist, or this folder could not be listed.
    std::optional<Error> error;
};

/// Yields a path and all below it in byte order, each folder just before its content.
/// Holds one listing for each level, and no descriptors beyond its Resolver's.
class Walker {
public:
    Walker(const WalkOptions& options, OwnFiles own_files, Notify notify);

    /// Begins a new walk. Patterns are relative to `start`.
    void begin(Location start);
    /// One walk over several starts, each by its path as it sorts. One that lies within another is
    /// walked as a start, in its place in the order, whether or not that other would enter it.
    void begin(std::map<std::string, Location> starts);
    std::optional<WalkEntry> next();
    /// Leaves out what sorts before `path`, except the folders that lead to it.
    void skip_to(std::string path) { skip_to_ = std::move(path); }

    Resolver& resolver() { return resolver_; }

private:
    /// What a folder inherits from the start that it was reached from.
    struct Origin {
        std::size_t prefix_size;
        std::size_t followed;
        std::optional<std::uint64_t> device;  // with one_file_system
    };

    struct Level {
        std::string prefix;  // the folder's path and a slash
        FileId id;
        Listing listing;
        Origin origin;
        std::size_t next = 0;
    };

    std::optional<WalkEntry> visit_start(Location start);
    std::optional<WalkEntry> visit_next_name();
    bool start_comes_first() const;
    void descend(WalkEntry& folder, Origin origin);
    bool closes_loop(const WalkEntry& folder);

    WalkOptions options_;
    GlobList excludes_;
    OwnFiles own_files_;
    Notify notify_;
    Resolver resolver_;
    std::map<std::string, Location> starts_;  // those yet to come
    std::string skip_to_;
    std::vector<Level> levels_;
};

}  // namespace fhash
