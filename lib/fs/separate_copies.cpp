#include "fs/separate_copies.hpp"

#include <fmt/core.h>
#include "base/unicode.hpp"

#include <cstdlib>
#include <memory>

namespace fhash {
namespace {

/// Also evens out Unicode's forms, as HFS+ and macOS servers do. Never 0.
std::uint64_t case_folded_hash(const std::string& path) {
    return std::hash<std::string>{}(case_folded(path)) | 1U;
}

/// A server may show one file in two shares, and with two inode numbers if it pools its disks.
Separation judge_on_one_server(const StoredFile& a, const StoredFile& b) {
    if (a.storage->device == b.storage->device && a.storage->has_stable_inodes) return {};
    const bool ctimes_differ =
        a.storage->type == b.storage->type && a.ctime_nanoseconds != b.ctime_nanoseconds;
    // SMB may round times to two seconds.
    if (ctimes_differ || std::abs(a.mtime_seconds - b.mtime_seconds) > 2) return {};
    return {Separate::unknown, "one server has both, and may show one file twice"};
}

}  // namespace

Separation judge_separation(const StoredFile& a, const StoredFile& b) {
    if (a.storage == nullptr || b.storage == nullptr)
        return {Separate::unknown,
                "one is not where it was recorded, and its disk may be mounted elsewhere"};
    using enum Storage::Kind;
    const Storage& ours = *a.storage;
    const Storage& theirs = *b.storage;
    const auto either_is = [&](Storage::Kind kind) {
        return ours.kind == kind || theirs.kind == kind;
    };
    const bool on_one_file_system = ours.device == theirs.device;
    const bool have_one_origin = !ours.origin.empty() && ours.origin == theirs.origin;
    const bool have_one_number = a.id.inode == b.id.inode;

    if (a.id == b.id) return {Separate::no, "they are one file"};
    if (on_one_file_system && a.path_hash != 0 && a.path_hash == b.path_hash)
        return {Separate::no, "they are one path, but for letter case or the mount point"};
    if (have_one_number && a.ctime_nanoseconds == b.ctime_nanoseconds && !on_one_file_system &&
        (either_is(view) || either_is(stacked)))
        return {Separate::no, "they are one file, seen through two mounts"};

    if (either_is(view))
        return {
            Separate::unknown,
            "one is on a FUSE mount or a share of this machine, which may be a view of the other"};
    if (either_is(stacked) && !on_one_file_system)
        return {Separate::unknown,
                "one is on overlayfs or eCryptfs, which may be a view of the other"};
    if (on_one_file_system && !ours.has_stable_inodes && (a.path_hash == 0 || b.path_hash == 0))
        return {Separate::unknown, "a path cannot be resolved, and inode numbers do not tell"};
    if (either_is(server)) {
        if (have_one_number)
            return {Separate::unknown,
                    "they have one inode number, and one is on a network file system"};
        if (have_one_origin) return judge_on_one_server(a, b);
    } else if (have_one_origin && !on_one_file_system) {
        return {Separate::unknown, "one disk image is mounted twice"};
    }
    return {};
}

const Storage& SeparateCopies::storage_of(const std::string& path, std::uint64_t device) {
    const std::scoped_lock lock(mutex_);
    auto known = by_device_.find(device);
    if (known == by_device_.end())
        known = by_device_.emplace(device, find_storage(path, device)).first;
    return known->second;
}

StoredFile SeparateCopies::locate(const std::string& path, const FileStatus& status) {
    StoredFile file{
        .storage = &storage_of(path, status.id.device),
        .id = status.id,
        .mtime_seconds = status.mtime.seconds,
        .ctime_nanoseconds = static_cast<std::uint64_t>(status.ctime.seconds) * 1'000'000'000 +
                             status.ctime.nanoseconds};
    if (file.storage->has_stable_inodes) return file;
    const auto real = real_path(path);
    const std::string inner = real ? file.storage->inner_path(*real) : "";
    if (!inner.empty()) file.path_hash = case_folded_hash(inner);
    return file;
}

Separation SeparateCopies::compare(const StoredFile& a, const StoredFile& b) const {
    const Separation separation = judge_separation(a, b);
    return assume_separate_ && separation.answer == Separate::unknown ? Separation{} : separation;
}

std::string describe_separation(std::string_view a, std::string_view b,
                                const Separation& separation) {
    if (separation.answer == Separate::no)
        return fmt::format("{} and {} are not separate copies: {}", a, b, separation.reason);
    return fmt::format(
        "cannot tell whether {} and {} are separate copies: {}; if they are, give "
        "--assume-separate",
        a, b, separation.reason);
}

}  // namespace fhash
