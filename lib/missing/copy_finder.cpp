#include "missing/copy_finder.hpp"

#include <fmt/core.h>

#include "base/path.hpp"
#include "base/text.hpp"
#include "fs/page_cache.hpp"
#include "fs/subvolume.hpp"

namespace fhash {

StoredFile CopyFinder::locate(const std::string& path, const FileStatus& status) {
    if (!volumes_.known(status.id.device)) {
        if (const auto opened = Resolver().open({path})) std::ignore = volumes_.of(*opened);
    }
    first_paths_.try_emplace(status.id.device, path);
    return separate_.locate(path, status);
}

/// The subvolumes of one btrfs have a device each, but are formatted together.
std::uint64_t CopyFinder::volume_id(std::uint64_t device) const {
    return volumes_.known(device).value_or(Volume{device}).id;
}

void CopyFinder::add_source_folder(const std::string& path) {
    if (const auto status = status_of(path); status && status->type == FileType::dir)
        source_folders_.push_back(locate(path, *status));
}

void CopyFinder::add_source_file(const Checksums& checksums, const StoredFile& file) {
    index_.add(checksums, file);
    are_sources_in_memory_ &= file.storage != nullptr && file.storage->is_in_memory;
    if (file.storage != nullptr && source_devices_.insert(file.id.device).second)
        source_volumes_.insert(volume_id(file.id.device));
}

/// Another disk that is mounted in a source is no part of it, unless it was walked.
bool CopyFinder::is_in_source_folder(const std::string& path) {
    if (parent_path(path) == last_folder_) return is_last_folder_in_source_;
    last_folder_ = parent_path(path);
    std::optional<std::uint64_t> device;
    for (std::string folder = last_folder_;; folder = std::string(parent_path(folder))) {
        if (const auto status = status_of(folder)) {
            if (device && device != status->id.device) break;
            device = status->id.device;
            const StoredFile here = locate(folder, *status);
            for (const StoredFile& source : source_folders_) {
                if (separate_.compare(source, here).answer == Separate::no)
                    return is_last_folder_in_source_ = true;
            }
        }
        if (folder == "/" || folder == ".") break;
    }
    return is_last_folder_in_source_ = false;
}

/// What makes all of the copy's file system more transient than the sources are.
Place CopyFinder::place_of_file_system(const StoredFile& copy) {
    if (copy.storage->is_in_memory && !are_sources_in_memory_) return Place::memory;
    const auto [known, is_new] = is_snapshot_of_source_.try_emplace(copy.id.device);
    if (is_new && !assume_separate_) {
        const auto file = Resolver().open({first_paths_[copy.id.device]});
        known->second = file && std::ranges::any_of(source_devices_, [&](std::uint64_t device) {
                            const auto source = Resolver().open({first_paths_[device]});
                            return source && is_in_snapshot_of(*file, *source);
                        });
    }
    return known->second ? Place::snapshot : Place::ordinary;
}

void CopyFinder::offer(const std::string& reference, const Checksums& checksums,
                       const std::string& path, const FileStatus& status,
                       const std::string& member) {
    const StoredFile copy = locate(path, status);
    const Separation separation = is_in_source_folder(path)
                                      ? Separation{Separate::no}
                                      : index_.compare(checksums, copy, separate_);
    Place place = place_of_file_system(copy);
    if (place == Place::ordinary)
        place = places_.transient(member.empty() ? path : join_path(path, member));
    if (separation.answer == Separate::no) {
        ++not_counted_[{reference, "part of a source itself"}];
    } else if (separation.answer == Separate::unknown) {
        if (place == Place::ordinary)
            return index_.set_outcome(checksums, {.doubt = number_of_doubt(reference, separation)});
        ++not_counted_[{reference, describe(place)}];
    } else if (accept(reference, checksums, place)) {
        if (source_volumes_.contains(volume_id(status.id.device)))
            on_source_volume_.insert(reference);
        // Behind a view, each file may be on another disk.
        if (copy.storage->kind == Storage::Kind::view) return sync(path);
        to_sync_.try_emplace(status.id.device, path);
    }
}

void CopyFinder::believe(const std::string& reference, const Checksums& checksums,
                         const std::string& path, bool was_moved) {
    accept(reference, checksums, was_moved ? Place::moved_copies : places_.transient(path));
}

/// Takes a separate copy for what it is worth in its place. False if that is nothing.
bool CopyFinder::accept(const std::string& reference, const Checksums& checksums, Place place) {
    if (place != Place::ordinary) ++not_counted_[{reference, describe(place)}];
    index_.set_outcome(checksums, {place == Place::ordinary, place == Place::fhash_data});
    return place == Place::ordinary || place == Place::fhash_data;
}

std::uint32_t CopyFinder::number_of_doubt(const std::string& reference,
                                          const Separation& separation) {
    auto known = std::ranges::find_if(doubts_, [&](const Doubt& doubt) {
        return doubt.reference == reference && doubt.separation.reason == separation.reason;
    });
    if (known == doubts_.end()) known = doubts_.insert(known, {reference, separation});
    return static_cast<std::uint32_t>(known - doubts_.begin() + 1);
}

void CopyFinder::sync(const std::string& path) const {
    if (const auto error = sync_file_system({path}))
        notify_(Severity::error, path + ": cannot be written back to its disk: " + error->message);
}

void CopyFinder::write_back() {
    for (const auto& [device, path] : to_sync_) sync(path);
}

bool CopyFinder::conclude(const std::string& name, const Checksums& checksums) {
    const SourceIndex::Outcome outcome = index_.outcome(checksums);
    if (outcome.is_held) return true;
    if (outcome.is_in_fhash_data) {
        const auto real = real_path(name);
        if (real && places_.is_fhash_data(*real)) return true;
    }
    if (outcome.doubt == 0) return false;
    Doubt& doubt = doubts_[outcome.doubt - 1];
    if (!std::exchange(doubt.is_reported, true))
        notify_(Severity::error,
                describe_separation(name, "its match in " + doubt.reference, doubt.separation));
    return false;
}

void CopyFinder::warn(bool is_any_missing) const {
    for (const auto& [cause, count] : not_counted_) {
        notify_(is_any_missing ? Severity::warning : Severity::detail,
                fmt::format("{}: {} in it cannot count as copies, being {}", cause.first,
                            counted(count, "file"), cause.second));
    }
    for (const std::string& reference : on_source_volume_) {
        notify_(Severity::warning, reference +
                                       ": its copies are on the file system of a source, and "
                                       "wiping that would destroy both");
    }
}

}  // namespace fhash
