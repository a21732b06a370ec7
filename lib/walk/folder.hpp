// The steps of a walk that ask the file system. They run on any thread.
#pragma once

#include <memory>

#include "fs/listing.hpp"
#include "walk/tree.hpp"

namespace fhash {

/// One of the scope's paths, where a walk begins.
struct WalkOperand {
    Location location;
    FileType type = FileType::file;
    Access access = Access::walked;
    int error = 0;  // errno

    std::string order_key() const;
};

/// Nothing if it is left out of the walk.
std::optional<WalkOperand> examine_operand(const WalkRules& rules, const std::string& path,
                                           Resolver& resolver);

/// What a folder inherits from the operand that it was reached from.
struct Origin {
    std::size_t prefix_size = 0;
    std::size_t followed = 0;
    std::uint64_t device = 0;
};

struct Folder {
    Location location;
    /// Empty for an operand, until it is listed.
    std::optional<Origin> origin;
    std::optional<std::uint64_t> parent_device;

    std::optional<FileStatus> status;
    std::optional<Error> error;
    bool has_unique_id = false;
    bool is_mount = false;
    /// It is on another file system, and is not to be entered.
    bool is_beyond_mount = false;
    /// It is too big to be held ahead of need, and has not been listed.
    bool postponed = false;
    std::string prefix;  // its path and a slash
    /// Without what is excluded.
    Listing listing;
    std::vector<std::size_t> subfolders;  // in the listing
    /// Temporary files that a run of ours has left behind.
    std::vector<std::string> stale_files;

    Location location_of(std::string_view own_prefix, std::size_t index, bool follow_links) const;
};

/// Fills in a folder that has its location and origin. What is among the `operands`, which are
/// sorted, is left to be walked from there.
void list_folder(Folder& folder, const WalkRules& rules, std::span<const WalkOperand> operands,
                 Resolver& resolver, bool ahead_of_need);

}  // namespace fhash
