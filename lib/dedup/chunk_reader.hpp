#pragma once

#include <deque>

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
    };

    std::size_t file = 0;
    Range range;
    std::vector<Chunks> by_chunking;
    std::optional<Error> error;
};

/// One thread's means to read, cut and hash segments.
class ChunkReader {
public:
    ChunkReader(Inventory& inventory, std::span<const Chunking> chunkings);

    /// Gives each segment its chunks or an error. Their files are open together, and their chunks
    /// share the lanes.
    void read(std::span<ChunkSegment> segments, Workspace& workspace);

private:
    /// A file stays open here in case the next segment is its own too.
    struct Source {
        explicit Source(ReadContext& context) : reader(context) {}

        const File* file = nullptr;
        OpenFile opened;
        Volume volume;
        DataFinder finder;
        FileReader reader;
    };

    std::optional<Error> open(Source& source, const File& file, Resolver& resolver);
    std::optional<Error> cut(Source& source, ChunkSegment& segment);
    void add_chunks(const File& file, const Window& window, std::span<const Extent> extents,
                    std::span<const std::uint64_t> cuts, ChunkSegment::Chunks& chunks);
    void hash_pending(Scheduler& scheduler);

    Inventory& inventory_;
    std::span<const Chunking> chunkings_;
    std::deque<Source> sources_;
    std::vector<Bytes> pending_;
    std::vector<ChunkKey*> pending_keys_;
    std::vector<Digest> digests_;
};

}  // namespace fhash::dedup
