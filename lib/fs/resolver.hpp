#pragma once

#include <functional>
#include <memory>
#include <string>

#include "fs/fd.hpp"
#include "fs/latency.hpp"
#include "fs/status.hpp"

namespace fhash {

/// A stretch of another file, or of memory, that is read as a file: a member of a tar or zip file.
/// Whoever made it sees to it that it does not change.
struct FilePart {
    /// Keeps `fd` open, or `data` where it is.
    std::shared_ptr<const void> owner;
    int fd = -1;
    std::uint64_t device = 0;
    std::uint64_t begin = 0;
    std::uint64_t size = 0;
    const std::uint8_t* data = nullptr;

    FileStatus status() const;
};

/// A path, and how much of it may lead through symbolic links.
struct Location {
    std::string path;
    /// Links are followed in this many leading bytes, which end with a slash or are the whole
    /// path. The user named that part; the rest was found, and must not lead out of the tree.
    std::size_t followed = std::string::npos;
    /// If not 0, this many leading bytes, which end with a slash, name the root of a copy. Links
    /// that are followed after it resolve inside it, as after chroot.
    std::size_t root = 0;
    /// If set, this is what is read, and the path is only its name.
    std::shared_ptr<const FilePart> part;

    static Location below(std::string_view root, std::string_view relative);
    bool follows_last() const { return followed >= path.size(); }
};

struct OpenFile {
    Fd fd;
    FileStatus status;
    /// In place of `fd`.
    std::shared_ptr<const FilePart> part;

    /// Where the content is to be read.
    int descriptor() const { return part ? part->fd : fd.get(); }
    std::uint64_t base() const { return part ? part->begin : 0; }
    bool is_in_memory() const { return part && part->fd < 0; }
};

/// Reaches paths of any length and depth with two descriptors, and is quickest when one path
/// after another lies in the same folder. For one thread.
class Resolver {
public:
    /// The arguments for an *at system call. Valid while the Location is, until the next call.
    struct At {
        int folder;
        const char* name;
        bool follow;
    };

    Result<At> locate(const Location& location);
    Result<FileStatus> status(const Location& location);
    Result<std::string> link_target(const Location& location);
    /// For reading. It never waits, and leaves the access time alone where that is allowed.
    /// `before_status` may get to use the descriptor before the status is taken.
    Result<OpenFile> open(const Location& location, int extra_flags = 0,
                          const std::function<void(int)>& before_status = {});

    /// `rest` from the folder `resolved`, both below `root`, as a path without links.
    Result<std::string> resolve_inside(std::string_view root, std::string resolved,
                                       std::string rest);

    LatencyProbe latency;

private:
    struct HeldFolder {
        std::string path;
        Fd fd;
    };

    Result<int> enter(std::string_view anchor, std::string_view rest);

    Result<At> locate_inside(const Location& location);

    HeldFolder anchor_;          // the followed part of the last path
    HeldFolder folder_;          // its folder, relative to the anchor
    std::string linked_folder_;  // the last that was resolved inside a root
    std::string resolved_folder_;
    Location resolved_;
    bool may_keep_atime_ = true;
};

}  // namespace fhash
