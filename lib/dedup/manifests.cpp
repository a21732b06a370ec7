#include "dedup/manifests.hpp"

#include "base/mix.hpp"
#include "base/text.hpp"
#include "dedup/quick_hash.hpp"
#include "dedup/real_paths.hpp"
#include "fs/sorter.hpp"
#include "fs/unchanged.hpp"

namespace fhash::dedup {
namespace {

FileId id_of_path(const std::string& path, std::uint64_t seed) {
    const XXH128_hash_t hash = XXH3_128bits_withSeed(path.data(), path.size(), seed);
    return {hash.high64, hash.low64};
}

/// One side of the join of files with records. Records sort first.
struct JoinRow {
    FileId key;
    bool is_file = false;
    std::size_t file = 0;
    Sha256 digest{};
    Stamp stamp;  // a record has the time of its scan for a ctime

    bool operator<(const JoinRow& other) const {
        return std::tie(key, is_file) < std::tie(other.key, other.is_file);
    }
};

FileId join_key(const std::string& path, const FileStatus& status) {
    return id_of_path(path, mix(status.size, status.mtime.seconds, status.mtime.nanoseconds));
}

}  // namespace

void for_each_recorded_file(Executor& executor, const FileSet& selection,
                            const std::function<void(File&)>& take) {
    const Notify& notify = executor.context().notify();
    const GlobList excludes(selection.walk.excludes);
    for (const std::string& path : selection.manifests) {
        Baseline baseline(executor, path);
        if (!baseline.header_error().empty()) throw Failure(baseline.header_error());
        const std::string root = baseline.root();
        if (!baseline.header().algorithms.contains(sha256())) {
            const std::string problem = path + ": holds no SHA-256 digests";
            if (selection.is_offline) throw Failure(problem);
            notify(Severity::warning, problem + ", so its files are read");
            continue;
        }
        std::uint64_t unusable = 0;
        const auto records = baseline.records();
        while (const auto entry = records->next()) {
            if (!entry->is_file() || excludes.matches_any_level(entry->path, false)) continue;
            const Checksum* const checksum = entry->checksums.find(sha256());
            if (checksum == nullptr || !entry->size || baseline.is_damaged(*entry) ||
                entry->check_error != 0) {
                ++unusable;
                continue;
            }
            File file{.location = {join_path(root, entry->path)},
                      .recorded = packed(checksum->digest)};
            file.status = {.id = id_of_path(file.path(), 0),
                           .size = *entry->size,
                           .mtime = entry->mtime.value_or(Timestamp()),
                           .ctime = baseline.header().created};
            take(file);
        }
        if (unusable > 0 && selection.is_offline) {
            notify(Severity::note, path + ": left out " + counted(unusable, "file") +
                                       " recorded as corrupt or without a valid digest");
        }
    }
}

void adopt_recorded_digests(Executor& executor, const FileSet& selection, FileList& files,
                            std::uint64_t memory) {
    Sorter<JoinRow> rows(memory / 8 * 3);
    for_each_recorded_file(executor, {.manifests = selection.manifests}, [&](const File& file) {
        rows.add({.key = join_key(file.path(), file.status),
                  .digest = file.recorded.value_or(Sha256()),
                  .stamp = {file.status.size, file.status.mtime, file.status.ctime}});
    });
    RealPaths real_paths;
    for (std::size_t index = 0; index < files.size(); ++index) {
        const File file = files[index];
        const auto path = real_paths.of(file.location);
        if (path && !file.is_device())
            rows.add({join_key(*path, file.status),
                      true,
                      index,
                      {},
                      {file.status.size, file.status.mtime, file.status.ctime}});
    }

    std::optional<JoinRow> record;
    bool is_disputed = false;
    rows.drain([&](const JoinRow& row) {
        const bool same_key = record && record->key == row.key;
        if (row.is_file) {
            if (same_key && !is_disputed &&
                is_unchanged(row.stamp, record->stamp.size, record->stamp.mtime,
                             record->stamp.ctime))
                files.set_recorded(row.file, record->digest);
            return;
        }
        is_disputed = same_key && (is_disputed || record->digest != row.digest);
        record = row;
    });
}

}  // namespace fhash::dedup
