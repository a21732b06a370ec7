#pragma once

#include <array>
#include <vector>

#include "base/digest.hpp"
#include "fs/byte_spool.hpp"
#include "fs/resolver.hpp"

namespace fhash::dedup {

/// In half the space of a Digest, and quick to compare.
using Sha256 = std::array<std::uint64_t, 4>;

Sha256 packed(const Digest& digest);
Digest unpacked(const Sha256& digest);

/// A regular file or block device, however many routes lead to it.
struct File {
    Location location;
    /// As the walk saw it; any other version is a failure. A device has its true size here.
    FileStatus status;
    /// From a manifest.
    std::optional<Sha256> recorded;
    /// --keep names it.
    bool is_protected = false;
    /// A symbolic link in the scan leads to it. Known only for a move.
    bool is_link_target = false;

    // The list sets these.
    std::size_t index = 0;
    /// The sizes of all earlier files, so that one number can name any byte of the scan.
    std::uint64_t position = 0;

    const std::string& path() const { return location.path; }
    bool is_device() const { return status.type == FileType::block_device; }
};

/// Beyond `memory`, paths and statuses go to a temporary file, and 17 bytes for each name stay.
/// For one thread.
class FileList {
public:
    explicit FileList(std::uint64_t memory = UINT64_MAX) : records_(memory / 2) {}

    /// The file is not empty. Returns its index.
    std::size_t add(const File& file);
    /// Another hard link of the file that was added last.
    void add_name(const Location& name);
    /// `again` is another route to `first` and, if `is_name`, perhaps another hard link. It leaves
    /// the list in finish_merging(), which renumbers the files.
    void merge(std::size_t first, std::size_t again, bool is_name);
    void finish_merging();
    void set_recorded(std::size_t file, const Sha256& digest);

    std::size_t size() const { return offsets_.size(); }
    File operator[](std::size_t file) const;
    std::string path(std::size_t file) const { return (*this)[file].location.path; }
    /// Its other hard links, as far as the walk met them.
    std::vector<Location> other_names(std::size_t file) const;
    /// Its own location, and then those.
    std::vector<Location> all_names(const File& file) const;

    // These never go to the disk.
    std::uint64_t position(std::size_t file) const { return positions_[file]; }
    std::uint64_t size_of(std::size_t file) const { return position(file + 1) - position(file); }
    /// The file that holds the byte at this position of the scan.
    std::size_t file_at(std::uint64_t position) const;
    bool is_device(std::size_t file) const { return flags_[file].is_device; }
    bool is_protected(std::size_t file) const { return flags_[file].is_protected; }
    bool has_protected() const { return has_protected_; }
    bool is_recorded(std::size_t file) const { return flags_[file].is_recorded; }
    /// It matches nothing, and counts in no figure.
    bool has_failed(std::size_t file) const { return flags_[file].has_failed; }
    void mark_failed(std::size_t file) { flags_[file].has_failed = true; }

private:
    struct Flags {
        bool is_device : 1;
        bool is_protected : 1;
        bool is_recorded : 1;
        bool is_link_target : 1;
        bool has_failed : 1;
        bool is_merged : 1;
    };

    std::uint64_t store(const File& file);
    File load(std::uint64_t offset) const;

    ByteSpool records_;
    std::vector<std::uint64_t> offsets_;
    std::vector<std::uint64_t> positions_{0};
    std::vector<Flags> flags_;
    bool has_protected_ = false;
    /// A file, and the offset of the record of another of its names.
    std::vector<std::pair<std::size_t, std::uint64_t>> other_names_;
};

}  // namespace fhash::dedup
