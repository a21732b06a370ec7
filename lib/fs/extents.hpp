// Where a file's bytes are stored, and asking the kernel to store equal bytes once.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "fs/resolver.hpp"

namespace fhash {

struct Range {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;

    std::uint64_t size() const { return end - begin; }
    bool operator==(const Range&) const = default;
};

/// Tells data from holes in one file. It remembers the last stretch of data that it found, since
/// finding the end of one can cost the kernel a walk over the whole file.
class DataFinder {
public:
    /// The first stretch of data that ends after `offset`; an empty one at the file's end if only
    /// holes are left.
    Result<Range> data_from(const OpenFile& file, std::uint64_t offset);
    /// The parts of `range` that are not holes, in order.
    Result<std::vector<Range>> within(const OpenFile& file, Range range);

private:
    std::uint64_t asked_from_ = 0;  // from here to `data_` is a hole
    Range data_;
};

struct Extent {
    Range range;  // in the file
    /// On the disk; 0 where that is unknown.
    std::uint64_t address = 0;
    /// With anything at all, perhaps a snapshot.
    bool shared = false;
    /// The address is then that of the whole extent, however little of it the range uses.
    bool compressed = false;
};

/// A file system. The subvolumes of one btrfs are one, although each has a device number.
struct Volume {
    std::uint64_t id = 0;
    /// False where extents are known never to be shared.
    bool may_share = false;
    bool is_btrfs = false;
};

/// Safe from any thread.
class Volumes {
public:
    Result<Volume> of(const OpenFile& file);
    /// Nothing until of() has seen a file on that device.
    std::optional<Volume> known(std::uint64_t device) const;

private:
    mutable std::mutex mutex_;
    std::map<std::uint64_t, Volume> by_device_;
};

/// The written extents that overlap `range`, in order. Where the file system tells nothing of
/// extents, the stretches of data stand in for them.
Result<std::vector<Extent>> extents_within(const OpenFile& file, const Volume& volume,
                                           DataFinder& finder, Range range);

/// Whether btrfs keeps no checksums for the file (chattr +C). It shares extents only among files
/// that agree in this.
Result<bool> is_nocow(const OpenFile& file, const Volume& volume);

/// Whether the content lies within the file system's metadata.
bool is_stored_inline(const OpenFile& file);

/// Makes `range` of `target` use the storage at `source_offset` of `source`. The kernel locks both
/// files and compares the bytes first.
[[nodiscard]] std::optional<Error> share_range(const OpenFile& source, std::uint64_t source_offset,
                                               int target, Range range);

/// Gives up the storage of `range`, if it holds only zeros, by sharing it with a hole. Unlike
/// punching one, that cannot race with a writer. `hole` is an empty file on the same file system.
[[nodiscard]] std::optional<Error> share_zeros(const OpenFile& hole, int target, Range range);
/// Such a file, without a name, in the real path `folder` or the nearest above that allows it.
Result<Fd> open_hole_for(int target, const std::string& folder);

/// The free bytes on the file system that holds `fd`, once its pending changes have been written.
Result<std::uint64_t> settled_free_space(int fd);

}  // namespace fhash
