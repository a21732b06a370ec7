#pragma once

#include <array>
#include <functional>
#include <memory>

#include "fs/spool.hpp"

namespace fhash::dedup {

/// A chunk's SHA-256. Chunks of zeros are not hashed, and are keyed by their length.
struct ChunkKey {
    std::array<std::uint64_t, 4> words{};

    static ChunkKey of_zeros(std::uint64_t length) { return {{length}}; }
    bool is_zeros() const { return (words[1] | words[2] | words[3]) == 0; }
    bool operator==(const ChunkKey&) const = default;
};

/// An index entry: the copy of a chunk that is kept.
struct KeptChunk {
    ChunkKey key;
    std::uint64_t position;  // in the scan
    std::uint32_t own;       // as in Footprint
    std::uint32_t place;
};

struct Chunk : KeptChunk {
    std::uint32_t length;
    std::uint32_t stored;
};

/// Pairs each chunk with the first that had its content.
///
/// A hash table that spills, as in a hybrid hash join. Once it is full, chunks with new keys are
/// partitioned by hash into spools, and finish() runs each spool through an empty table in the same
/// way. Equal chunks stay together and in order, so the memory limit affects only when the callback
/// is called for a chunk, not its arguments.
class ChunkIndex {
public:
    /// `kept` is null for the first chunk with its content. The callback may change it, except
    /// for its key.
    using Callback = std::function<void(const Chunk& chunk, KeptChunk* kept)>;

    ChunkIndex(Scratch& scratch, std::uint64_t memory, Callback callback);

    void add(std::span<const Chunk> chunks);
    /// Processes the spilled chunks, and frees the table.
    void finish();

private:
    static constexpr std::size_t entries_per_page = 1024;

    std::uint64_t hash_of(const ChunkKey& key) const;
    KeptChunk& entry(std::uint32_t number);
    std::uint32_t mask() const { return static_cast<std::uint32_t>(slots_.size() - 1); }
    std::uint32_t tag_of(std::uint64_t hash) const;
    /// The slot that holds the key, or the empty one where it belongs.
    std::uint32_t& slot_for(const ChunkKey& key, std::uint64_t hash);
    void add(const Chunk& chunk, std::uint64_t hash);
    void grow();
    void clear();

    Scratch& scratch_;
    Callback callback_;
    std::uint32_t capacity_;
    std::uint32_t count_ = 0;
    std::uint64_t seed_;
    std::vector<std::vector<KeptChunk>> pages_;
    /// 0 if empty. Otherwise the bits of mask() hold a 1-based entry number, and the rest a hash
    /// tag.
    std::vector<std::uint32_t> slots_;
    std::vector<Spool<Chunk>> overflow_;
};

}  // namespace fhash::dedup
