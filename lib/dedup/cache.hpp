// The digests that earlier runs computed. fhash-dedup-cache(5) describes the file.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "base/notice.hpp"
#include "dedup/file_list.hpp"
#include "fs/extents.hpp"
#include "fs/output.hpp"

namespace fhash::dedup {

enum class CacheKind : std::uint64_t { sample, digest, fixed_chunks, content_defined_chunks };

/// Which value of a file a record holds.
struct CacheItem {
    CacheKind kind = CacheKind::sample;
    std::uint64_t chunk_size = 0;
    Range segment;

    bool operator==(const CacheItem&) const = default;
};

/// Holds 17 bytes in memory for each record. A fault is reported, and only costs reading.
class Cache {
public:
    /// With an empty path, it finds and keeps nothing.
    Cache(std::string path, Notify notify);

    bool is_on() const { return !path_.empty(); }
    /// Safe from any thread. If it finds nothing, it returns once any further write to the file
    /// would move its ctime, so that what is read next may be added.
    std::optional<std::string> find(const File& file, const CacheItem& item);
    void add(const File& file, const CacheItem& item, std::string_view value);
    /// Replaces the file, unless it would stay the same. Records of what no longer exists go.
    void commit();

private:
    struct Key;
    struct Head;
    struct Slot {
        std::uint32_t hash;
        std::uint32_t record;

        bool operator<(const Slot& other) const { return hash < other.hash; }
    };

    bool is_cache_file(std::uint64_t size) const;
    void load(std::uint64_t size);
    /// Returns where the sound records end.
    std::uint64_t for_each_record(const std::function<void(std::string_view)>& visit) const;
    Key key_of(const File& file, const CacheItem& item);
    bool drop_obsolete();
    void write(std::string_view bytes);
    void disable(const Failure& failure);

    std::string path_;
    Notify notify_;
    std::string here_;

    Fd old_;
    bool is_whole_ = false;
    std::vector<std::uint64_t> offsets_;  // of each record, and of their end
    std::vector<Slot> slots_;
    std::vector<std::atomic<bool>> is_live_;

    std::mutex mutex_;
    std::map<std::uint64_t, std::optional<std::uint64_t>> file_systems_;  // by device

    std::optional<Output> new_;
    bool has_failed_ = false;
};

}  // namespace fhash::dedup
