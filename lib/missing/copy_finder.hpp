#pragma once

#include <set>

#include "base/notice.hpp"
#include "fs/extents.hpp"
#include "missing/source_index.hpp"
#include "walk/places.hpp"

namespace fhash {

/// Decides which of the references' files count as copies of the sources'. All paths are real.
class CopyFinder {
public:
    CopyFinder(bool assume_separate, const Notify& notify)
        : notify_(notify), assume_separate_(assume_separate), separate_(assume_separate) {}

    StoredFile locate(const std::string& path, const FileStatus& status);
    /// Nothing in it counts, not even what its walk has left out.
    void add_source_folder(const std::string& path);
    void add_source_file(const Checksums& checksums, const StoredFile& file);
    /// Call between the last add and the first offer.
    void seal() { index_.seal(); }

    bool wants(const Checksums& checksums) const { return index_.wants(checksums); }
    /// A file that has been read, or this `member` of it. `reference` is for messages.
    void offer(const std::string& reference, const Checksums& checksums, const std::string& path,
               const FileStatus& status, const std::string& member = "");
    /// One that an offline record names. `was_moved` if the record shows it to be in a --to folder.
    void believe(const std::string& reference, const Checksums& checksums, const std::string& path,
                 bool was_moved);
    /// Makes the copies that count durable. A failure is reported as an error.
    void write_back();

    /// Whether a source's file is held. If that is not known, it is not, and an error says why.
    bool conclude(const std::string& name, const Checksums& checksums);
    /// Whether a file had a source's content, and yet has not counted.
    bool has_refused_any() const { return !not_counted_.empty() || !doubts_.empty(); }
    /// Says what has not counted, which matters only if something is missing.
    void warn(bool is_any_missing) const;

private:
    struct Doubt {
        std::string reference;
        Separation separation;
        bool is_reported = false;
    };

    std::uint64_t volume_id(std::uint64_t device) const;
    bool is_in_source_folder(const std::string& path);
    Place place_of_file_system(const StoredFile& copy);
    bool accept(const std::string& reference, const Checksums& checksums, Place place);
    std::uint32_t number_of_doubt(const std::string& reference, const Separation& separation);
    void sync(const std::string& path) const;

    const Notify& notify_;
    bool assume_separate_;
    SeparateCopies separate_;
    Places places_;
    SourceIndex index_;
    std::vector<StoredFile> source_folders_;
    Volumes volumes_;
    std::set<std::uint64_t> source_volumes_;
    std::set<std::uint64_t> source_devices_;
    bool are_sources_in_memory_ = true;
    // By device.
    std::map<std::uint64_t, std::string> first_paths_;
    std::map<std::uint64_t, bool> is_snapshot_of_source_;
    std::string last_folder_;
    bool is_last_folder_in_source_ = false;

    /// A file on each device that has a copy which counts.
    std::map<std::uint64_t, std::string> to_sync_;
    std::vector<Doubt> doubts_;
    /// By reference and reason.
    std::map<std::pair<std::string, std::string_view>, std::uint64_t> not_counted_;
    std::set<std::string> on_source_volume_;
};

}  // namespace fhash
