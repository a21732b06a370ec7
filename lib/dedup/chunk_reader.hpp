#pragma once

#include <deque>

#include "dedup/cache.hpp"
#include "dedup/chunk_index.hpp"
#include "dedup/chunker.hpp"
#include "dedup/inventory.hpp"

namespace fhash::dedup {

/// For each length, how many chunks lie wholly in holes.
using HoleCounts = std::map<std::uint64_t, std::uint64_t>;

/// The chunks that begin in one stretch of a file.
struct ChunkSegment {
    struct Chunks {
        std::vector<Chunk> stored;
        HoleCounts holes;
        /// For the cache, if they had to be read.
        std::string record;
    };

    File file;
    Range range;
    std::vector<Chunks> by_chunking;
    bool is_nocow = false;
    std::optional<Error> error;
};

CacheItem cache_item_of(const Chunking& chunking, Range segment);

/// One thread's means to read, cut and hash segments.
class ChunkReader {
public:
    ChunkReader(Inventory& inventory, Cache& cache, std::span<const Chunking> chunkings);

    /// Gives each segment its chunks or an error. Their files are open together, and their chunks
    /// share the lanes.
    void read(std::span<ChunkSegment> segments, Workspace& workspace);

private:
    /// A file stays open here in case the next segment is its own too.
    struct Source {
        explicit Source(ReadContext& context) : reader(context) {}

        std::optional<std::size_t> file;
        OpenFile opened;
        Volume volume;
        bool is_nocow = false;
        DataFinder finder;
        FileReader reader;
        /// With a cache, for each chunking: whether it has the segment, and else the cuts for it.
        std::vector<bool> is_cached;
        std::vector<std::vector<std::uint64_t>> cuts;
    };

    std::optional<Error> open(Source& source, const File& file, Resolver& resolver);
    /// False if the segment must be read.
    Result<bool> cache_lookup(Source& source, ChunkSegment& segment);
    std::optional<Error> cut(Source& source, ChunkSegment& segment);
    /// Null for a chunk that lies in a hole.
    Chunk* add_chunk(const File& file, std::span<const Extent> extents, Range range,
                     const ChunkKey& key, ChunkSegment::Chunks& chunks);
    void add_chunks(const File& file, const Window& window, std::span<const Extent> extents,
                    std::span<const std::uint64_t> cuts, ChunkSegment::Chunks& chunks);
    void hash_pending(Scheduler& scheduler);

    Inventory& inventory_;
    Cache& cache_;
    std::span<const Chunking> chunkings_;
    std::deque<Source> sources_;
    std::vector<Bytes> pending_;
    std::vector<ChunkKey*> pending_keys_;
    std::vector<Digest> digests_;
};

}  // namespace fhash::dedup
