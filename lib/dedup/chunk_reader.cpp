#include "dedup/chunk_reader.hpp"

#include <cstring>

#include "base/raw_bytes.hpp"
#include "dedup/footprint.hpp"
#include "hash/batch.hpp"

namespace fhash::dedup {
namespace {

/// A segment's record in the cache is the offset of its first chunk, and then one of these for
/// each. Where they are stored is not cached, since sharing extents leaves the ctime as it is.
struct CachedChunk {
    std::array<std::uint64_t, 4> key;
    std::uint64_t end;
};

std::string record_of(const File& file, std::span<const std::uint64_t> cuts,
                      std::span<const Chunk> stored) {
    std::string record(raw_bytes(cuts.front()));
    record.reserve(record.size() + (cuts.size() - 1) * sizeof(CachedChunk));
    for (std::size_t i = 1; i < cuts.size(); ++i) {
        ChunkKey key = ChunkKey::of_zeros(cuts[i] - cuts[i - 1]);
        if (!stored.empty() && stored.front().position == file.position + cuts[i - 1]) {
            key = stored.front().key;
            stored = stored.subspan(1);
        }
        record += raw_bytes(CachedChunk{key.words, cuts[i]});
    }
    return record;
}

/// Its check value does not show that we wrote it.
std::optional<Range> range_of_record(std::string_view record, std::uint64_t file_size) {
    if (record.size() % sizeof(CachedChunk) != sizeof(std::uint64_t)) return std::nullopt;
    const auto begin = from_raw_bytes<std::uint64_t>(record);
    std::uint64_t end = begin;
    for (record.remove_prefix(sizeof begin); !record.empty();
         record.remove_prefix(sizeof(CachedChunk))) {
        const std::uint64_t next = from_raw_bytes<CachedChunk>(record).end;
        if (next <= std::exchange(end, next)) return std::nullopt;
    }
    return end <= file_size ? std::optional(Range{begin, end}) : std::nullopt;
}

}  // namespace

CacheItem cache_item_of(const Chunking& chunking, Range segment) {
    return {chunking.content_defined ? CacheKind::content_defined_chunks : CacheKind::fixed_chunks,
            chunking.size, segment};
}

ChunkReader::ChunkReader(Inventory& inventory, Cache& cache, std::span<const Chunking> chunkings)
    : inventory_(inventory), cache_(cache), chunkings_(chunkings) {}

void ChunkReader::read(std::span<ChunkSegment> segments, Workspace& workspace) {
    Scheduler& scheduler = workspace.schedulers.of(sha256());
    while (sources_.size() < segments.size()) sources_.emplace_back(inventory_.context());
    for (std::size_t i = 0; i < segments.size(); ++i) {
        ChunkSegment& segment = segments[i];
        Source& source = sources_[i];
        segment.error = open(source, segment.file, workspace.resolver);
        if (segment.error) continue;
        segment.is_nocow = source.is_nocow;
        const auto cached = cache_lookup(source, segment);
        if (!cached) segment.error = cached.error();
        if (cached && !*cached) segment.error = cut(source, segment);
    }
    hash_pending(scheduler);

    for (std::size_t i = 0; i < segments.size(); ++i) {
        Source& source = sources_[i];
        ChunkSegment& segment = segments[i];
        if (!source.reader.release()) {
            // A plain read tells a failing disk from a file that has shrunk.
            source.reader.start(source.opened, 0);
            segment.error = cut(source, segment);
            hash_pending(scheduler);
        }
        if (!segment.error) segment.error = check_version(source.opened);
        for (std::size_t k = 0; !segment.error && k < source.cuts.size(); ++k) {
            ChunkSegment::Chunks& chunks = segment.by_chunking[k];
            if (!source.cuts[k].empty())
                chunks.record = record_of(segment.file, source.cuts[k], chunks.stored);
        }
    }
}

std::optional<Error> ChunkReader::open(Source& source, const File& file, Resolver& resolver) {
    if (source.file == file.index) return std::nullopt;
    source.file.reset();
    source.opened = {};
    auto opened = open_unchanged(resolver, file);
    if (!opened) return opened.error();
    const auto volume = inventory_.volumes().of(*opened);
    if (!volume) return volume.error();
    const auto nocow = is_nocow(*opened, *volume);
    if (!nocow) return nocow.error();
    source.file = file.index;
    source.is_nocow = *nocow;
    source.opened = std::move(*opened);
    source.volume = *volume;
    source.finder = {};
    source.reader.start(source.opened, FileReader::any_size);
    return std::nullopt;
}

Result<bool> ChunkReader::cache_lookup(Source& source, ChunkSegment& segment) {
    source.cuts.clear();
    if (!cache_.is_on()) return false;
    source.cuts.resize(chunkings_.size());
    source.is_cached.assign(chunkings_.size(), false);
    segment.by_chunking.assign(chunkings_.size(), {});
    for (std::size_t k = 0; k < chunkings_.size(); ++k) {
        const auto record = cache_.find(segment.file, cache_item_of(chunkings_[k], segment.range));
        const auto whole =
            record ? range_of_record(*record, segment.file.status.size) : std::nullopt;
        if (!record || !whole) continue;
        const auto extents = extents_within(source.opened, source.volume, source.finder, *whole);
        if (!extents) return extents.error();
        ChunkSegment::Chunks& chunks = segment.by_chunking[k];
        chunks.stored.reserve(record->size() / sizeof(CachedChunk));
        std::uint64_t begin = whole->begin;
        for (std::size_t at = sizeof begin; at < record->size(); at += sizeof(CachedChunk)) {
            const auto [key, end] =
                from_raw_bytes<CachedChunk>(std::string_view(*record).substr(at));
            add_chunk(segment.file, *extents, {std::exchange(begin, end), end}, {key}, chunks);
        }
        source.is_cached[k] = true;
    }
    if (std::count(source.is_cached.begin(), source.is_cached.end(), false) > 0) return false;
    inventory_.context().count_holes(segment.range.size());  // for the progress bar
    return true;
}

std::optional<Error> ChunkReader::cut(Source& source, ChunkSegment& segment) {
    const File& file = segment.file;
    const std::uint64_t size = file.status.size;
    Range context = segment.range;
    for (const Chunking& chunking : chunkings_) {
        const Range needed = chunking.context(segment.range, size);
        if (needed.size() > 0)
            context = {std::min(context.begin, needed.begin), std::max(context.end, needed.end)};
    }
    const auto window = source.reader.window(context, segment.range);
    if (!window) return window.error();
    const bool is_hole = window->data == nullptr;
    const auto extents = is_hole
                             ? std::vector<Extent>()
                             : extents_within(source.opened, source.volume, source.finder, context);
    if (!extents) return extents.error();

    segment.by_chunking.assign(chunkings_.size(), {});
    for (std::size_t k = 0; k < chunkings_.size(); ++k) {
        const Chunking& chunking = chunkings_[k];
        ChunkSegment::Chunks& chunks = segment.by_chunking[k];
        if (is_hole && !chunking.content_defined) {
            const std::uint64_t length = chunking.context(segment.range, size).size();
            if (length >= chunking.size) chunks.holes[chunking.size] = length / chunking.size;
            if (length % chunking.size > 0) chunks.holes[length % chunking.size] = 1;
        } else {
            auto cuts = chunking.cuts(*window, segment.range, size);
            add_chunks(file, *window, *extents, cuts, chunks);
            if (cache_.is_on() && !is_hole && !source.is_cached[k])
                source.cuts[k] = std::move(cuts);
        }
    }
    return std::nullopt;
}

Chunk* ChunkReader::add_chunk(const File& file, std::span<const Extent> extents, Range range,
                              const ChunkKey& key, ChunkSegment::Chunks& chunks) {
    const Footprint footprint = footprint_of(extents, range);
    if (key.is_zeros() && footprint.stored == 0) {
        ++chunks.holes[range.size()];
        return nullptr;
    }
    if (footprint.owns_compressed) inventory_.has_compressed_data = true;
    chunks.stored.push_back({{key, file.position + range.begin,
                              static_cast<std::uint32_t>(footprint.own), footprint.place},
                             static_cast<std::uint32_t>(range.size()),
                             static_cast<std::uint32_t>(footprint.stored)});
    return &chunks.stored.back();
}

void ChunkReader::add_chunks(const File& file, const Window& window,
                             std::span<const Extent> extents, std::span<const std::uint64_t> cuts,
                             ChunkSegment::Chunks& chunks) {
    chunks.stored.reserve(cuts.size() - 1);  // so that the pending keys stay where they are
    for (std::size_t i = 1; i < cuts.size(); ++i) {
        const Range range{cuts[i - 1], cuts[i]};
        if (window.is_zeros(range)) {
            add_chunk(file, extents, range, ChunkKey::of_zeros(range.size()), chunks);
            continue;
        }
        constexpr ChunkKey not_yet_hashed{{0, 1}};
        pending_.emplace_back(window.at(range.begin), range.size());
        pending_keys_.push_back(&add_chunk(file, extents, range, not_yet_hashed, chunks)->key);
    }
}

void ChunkReader::hash_pending(Scheduler& scheduler) {
    digests_.resize(pending_.size());
    hash_each(scheduler, pending_, digests_);
    for (std::size_t i = 0; i < pending_.size(); ++i)
        std::memcpy(pending_keys_[i]->words.data(), digests_[i].bytes().data(), sizeof(ChunkKey));
    pending_.clear();
    pending_keys_.clear();
}

}  // namespace fhash::dedup
