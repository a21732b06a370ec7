#include "dedup/chunk_index.hpp"

#include "base/timestamp.hpp"
#include "dedup/quick_hash.hpp"

namespace fhash::dedup {
namespace {

constexpr std::size_t min_slots = 256;
// The table is from 3/8 to 3/4 full, so an entry has less than three slots.
constexpr std::size_t bytes_per_entry = sizeof(KeptChunk) + 3 * sizeof(std::uint32_t);
static_assert(bytes_per_entry <= 64);

}  // namespace

ChunkIndex::ChunkIndex(Scratch& scratch, std::uint64_t memory, Callback callback)
    : scratch_(scratch),
      callback_(std::move(callback)),
      capacity_(static_cast<std::uint32_t>(
          std::clamp<std::uint64_t>(memory / bytes_per_entry, min_slots, 1U << 30))),
      // An unpredictable seed defends against hash flooding.
      seed_(Timestamp::now().nanoseconds),
      slots_(min_slots) {}

std::uint64_t ChunkIndex::hash_of(const ChunkKey& key) const {
    return quick_hash(std::span(key.words), seed_);
}

KeptChunk& ChunkIndex::entry(std::uint32_t number) {
    return pages_[(number - 1) / entries_per_page][(number - 1) % entries_per_page];
}

std::uint32_t ChunkIndex::tag_of(std::uint64_t hash) const {
    return static_cast<std::uint32_t>(hash) & ~mask();
}

std::uint32_t& ChunkIndex::slot_for(const ChunkKey& key, std::uint64_t hash) {
    for (std::uint64_t at = hash;; ++at) {
        std::uint32_t& slot = slots_[at & mask()];
        if (slot == 0 || ((slot & ~mask()) == tag_of(hash) && entry(slot & mask()).key == key))
            return slot;
    }
}

void ChunkIndex::add(std::span<const Chunk> chunks) {
    // Slots are prefetched in batches, so that their cache misses overlap.
    std::array<std::uint64_t, 16> hashes;
    while (!chunks.empty()) {
        const std::size_t count = std::min(chunks.size(), hashes.size());
        for (std::size_t i = 0; i < count; ++i) {
            hashes[i] = hash_of(chunks[i].key);
            __builtin_prefetch(&slots_[hashes[i] & mask()]);
        }
        for (std::size_t i = 0; i < count; ++i) add(chunks[i], hashes[i]);
        chunks = chunks.subspan(count);
    }
}

void ChunkIndex::add(const Chunk& chunk, std::uint64_t hash) {
    std::uint32_t& slot = slot_for(chunk.key, hash);
    if (slot != 0) return callback_(chunk, &entry(slot & mask()));
    if (count_ == capacity_) {
        if (overflow_.empty()) overflow_.assign(fan_out, Spool<Chunk>(scratch_));
        return overflow_[(hash >> 32) % fan_out].add(chunk);
    }
    if (count_ % entries_per_page == 0) pages_.emplace_back().reserve(entries_per_page);
    pages_.back().push_back(chunk);
    slot = tag_of(hash) | ++count_;
    if (count_ > slots_.size() / 4 * 3) grow();
    callback_(chunk, nullptr);
}

void ChunkIndex::grow() {
    const std::size_t size = 2 * slots_.size();
    slots_ = std::vector<std::uint32_t>();  // free first, to lower peak memory
    slots_.resize(size);
    for (std::uint32_t number = 1; number <= count_; ++number) {
        const ChunkKey& key = entry(number).key;
        const std::uint64_t hash = hash_of(key);
        slot_for(key, hash) = tag_of(hash) | number;
    }
}

void ChunkIndex::clear() {
    pages_.clear();
    slots_ = std::vector<std::uint32_t>(min_slots);
    count_ = 0;
    ++seed_;  // or a spool's chunks would all fall into one partition again
}

void ChunkIndex::finish() {
    clear();
    for (Spool<Chunk>& spool : std::exchange(overflow_, {})) {
        spool.drain([&](std::span<const Chunk> chunks) { add(chunks); });
        finish();
    }
}

}  // namespace fhash::dedup
