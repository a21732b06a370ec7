#include "dedup/chunk_scan.hpp"

#include <set>

#include "dedup/chunk_reader.hpp"
#include "dedup/footprint.hpp"
#include "pipeline/pipeline.hpp"

namespace fhash::dedup {
namespace {

/// The index and the figures of one chunking.
class ChunkCounter {
public:
    ChunkCounter(const Inventory& inventory, const Chunking& chunking, Scratch& scratch,
                 std::uint64_t memory, DuplicateRuns* matches)
        : inventory_(inventory),
          files_(inventory.files()),
          is_nocow_(files_.size()),
          matches_(matches),
          totals_{.chunking = chunking,
                  .repeated_by_file = std::vector<std::uint64_t>(inventory.files().size())},
          held_(scratch),
          index_(scratch, memory,
                 [this](const Chunk& chunk, KeptChunk* kept) { count(chunk, kept); }),
          other_kind_(scratch, memory / 8, [this](const Chunk& chunk, KeptChunk* kept) {
              if (kept != nullptr) share(chunk, *kept);
          }) {}

    /// Nothing counts until the whole file has been read without fault.
    void hold(const ChunkSegment::Chunks& chunks) {
        for (const Chunk& chunk : chunks.stored) held_.add(chunk);
        for (const auto& [length, count] : chunks.holes) held_holes_[length] += count;
    }

    void end_file(std::size_t file, bool is_nocow) {
        const bool failed = files_.has_failed(file);
        is_nocow_[file] = is_nocow;
        held_.drain([&](std::span<const Chunk> chunks) {
            if (!failed) index_.add(chunks);
        });
        for (const auto& [length, count] : std::exchange(held_holes_, {})) {
            if (!failed) count_zeros(length, count);
        }
    }

    ChunkTotals finish() {
        index_.finish();
        other_kind_.finish();
        totals_.duplicate_zero_bytes = totals_.zero_bytes;
        for (const std::uint64_t length : zero_lengths_) {
            count_unique(length);
            totals_.duplicate_zero_bytes -= length;
        }
        totals_.duplicate_bytes = inventory_.bytes() - totals_.unique_bytes;
        return std::move(totals_);
    }

private:
    void count_unique(std::uint64_t length) {
        ++totals_.unique_chunks;
        totals_.unique_bytes += length;
    }

    void count_zeros(std::uint64_t length, std::uint64_t count) {
        totals_.chunks += count;
        totals_.zero_bytes += length * count;
        zero_lengths_.insert(length);
    }

    void count(const Chunk& chunk, KeptChunk* kept) {
        if (kept != nullptr) {
            const std::size_t file = files_.file_at(chunk.position);
            if (!chunk.key.is_zeros()) totals_.repeated_by_file[file] += chunk.length;
            if (is_nocow_[file] == is_nocow_[files_.file_at(kept->position)]) {
                share(chunk, *kept);
            } else {
                other_kind_.add({&chunk, 1});
            }
        }
        if (chunk.key.is_zeros()) {
            if (matches_ != nullptr && chunk.own > 0 && !is_protected(chunk))
                matches_->add(DuplicateRun::of_zeros(chunk.position, chunk.length));
            return count_zeros(chunk.length, 1);
        }
        ++totals_.chunks;
        if (kept == nullptr) count_unique(chunk.length);
    }

    bool is_protected(const KeptChunk& chunk) const {
        return files_.has_protected() && files_.is_protected(files_.file_at(chunk.position));
    }

    void share(const Chunk& chunk, KeptChunk& kept) {
        const bool is_fixed = is_protected(chunk);
        const bool kept_is_fixed = is_protected(kept);
        const bool is_zeros = chunk.key.is_zeros();
        const auto match = [&](const KeptChunk& target, const KeptChunk& source) {
            if (matches_ != nullptr && !is_zeros)
                matches_->add({target.position, source.position, chunk.length});
        };
        // A protected copy becomes the one that stays. So does one that is shared already, as it
        // would free nothing. The first copy precedes all that were matched with it, and so hands
        // the new storage on.
        std::uint32_t freed = chunk.own;
        if (!kept_is_fixed && (is_fixed || (chunk.stored > 0 && chunk.own == 0 && kept.own > 0))) {
            if (is_stored_apart({0, kept.own, kept.place}, chunk.place)) match(kept, chunk);
            freed = std::exchange(kept, chunk).own;
        } else if (!is_fixed &&
                   is_stored_apart({chunk.stored, chunk.own, chunk.place}, kept.place)) {
            match(chunk, kept);
        }
        if (!is_fixed || !kept_is_fixed) totals_.reclaimable_bytes += freed;
        if (!is_zeros) totals_.shared_bytes += chunk.stored - std::min(chunk.stored, freed);
    }

    const Inventory& inventory_;
    const FileList& files_;
    std::vector<bool> is_nocow_;
    DuplicateRuns* matches_;
    ChunkTotals totals_;
    std::set<std::uint64_t> zero_lengths_;
    Spool<Chunk> held_;
    HoleCounts held_holes_;
    ChunkIndex index_;
    /// Chunks that btrfs cannot share with the first copy, but can with each other.
    ChunkIndex other_kind_;
};

std::uint64_t segment_size(const ReadContext& context, const Cache& cache,
                           std::span<const Chunking> chunkings) {
    std::uint64_t size = std::clamp<std::uint64_t>(
        context.window_size(context.threads() / context.jobs()), 256 * kib, 4 * mib);
    if (context.options().bytes_per_second > 0) size = 256 * kib;  // or it would come in bursts
    if (cache.is_on()) size = mib;  // its records must fit a run with any number of threads
    // Enough chunks to fill the lanes and to repay reading the context, if memory allows.
    for (const Chunking& chunking : chunkings) {
        const std::uint64_t wanted = chunking.content_defined ? 64 : kernels::max_lanes;
        size = std::max({size, chunking.size, std::min(wanted * chunking.size, 16 * mib)});
    }
    return size;
}

/// Divides the scan into tasks: one segment of a big file, or several small files.
void for_each_task(const Inventory& inventory, std::uint64_t segment_size,
                   const std::function<void(std::vector<ChunkSegment>)>& take) {
    constexpr std::uint64_t largest_small_file = 256 * kib;
    constexpr std::uint64_t bytes_per_task = mib;
    const std::size_t files_per_task =
        std::min<std::size_t>(inventory.context().files_per_job(), 32);
    const FileList& files = inventory.files();
    const auto is_small = [&](std::size_t i) {
        return i < files.size() && files.size_of(i) <= largest_small_file;
    };
    for (std::size_t next = 0; next < files.size();) {
        if (!is_small(next)) {
            const File file = files[next++];
            for (std::uint64_t begin = 0; begin < file.status.size; begin += segment_size)
                take({{file, {begin, std::min(begin + segment_size, file.status.size)}}});
            continue;
        }
        std::vector<ChunkSegment> segments;
        for (const std::uint64_t end = files.position(next) + bytes_per_task;
             is_small(next) && segments.size() < files_per_task && files.position(next) < end;
             ++next)
            segments.push_back({files[next], {0, files.size_of(next)}});
        take(std::move(segments));
    }
}

struct CutSegments : std::vector<ChunkSegment> {
    std::size_t memory() const {
        std::size_t total = 0;
        for (const ChunkSegment& segment : *this) {
            for (const auto& chunks : segment.by_chunking)
                total +=
                    sizeof chunks + chunks.stored.capacity() * sizeof(Chunk) + chunks.record.size();
        }
        return 4 * total;  // so that only a fraction of the window comes on top of --memory
    }
};

}  // namespace

std::vector<ChunkTotals> scan_chunks(Inventory& inventory, Cache& cache,
                                     std::span<const Chunking> chunkings, Scratch& scratch,
                                     std::uint64_t memory, DuplicateRuns* matches) {
    ReadContext& context = inventory.context();
    std::deque<ChunkCounter> counters;
    for (const Chunking& chunking : chunkings)
        counters.emplace_back(inventory, chunking, scratch, memory / chunkings.size(), matches);

    const auto deliver = [&](const ChunkSegment& segment) {
        const File& file = segment.file;
        if (segment.error) inventory.fail(file, *segment.error);
        for (std::size_t k = 0; k < counters.size(); ++k) {
            if (!inventory.files().has_failed(file.index)) {
                const ChunkSegment::Chunks& chunks = segment.by_chunking[k];
                counters[k].hold(chunks);
                if (!chunks.record.empty())
                    cache.add(file, cache_item_of(chunkings[k], segment.range), chunks.record);
            }
            if (segment.range.end == file.status.size)
                counters[k].end_file(file.index, segment.is_nocow);
        }
    };

    context.add_no_more_threads();
    std::vector<std::optional<ChunkReader>> readers(context.most_threads());
    Pipeline<CutSegments, CutSegments> pipeline(
        inventory.executor(),
        {.request =
             [&](CutSegments& segments, Workspace& workspace, ReadRequests&) {
                 auto& reader = readers[workspace.thread];
                 (reader ? *reader : reader.emplace(inventory, cache, chunkings))
                     .read(segments, workspace);
             },
         .conclude = [](CutSegments& segments, std::span<Ticket>,
                        CutSegments& out) { out = std::move(segments); },
         .deliver =
             [&](const CutSegments& segments) {
                 for (const ChunkSegment& segment : segments) deliver(segment);
             }});
    for_each_task(inventory, segment_size(context, cache, chunkings),
                  [&](std::vector<ChunkSegment> segments) {
                      pipeline.submit({CutSegments{std::move(segments)}});
                  });
    pipeline.finish();

    std::vector<ChunkTotals> totals;
    totals.reserve(counters.size());
    for (ChunkCounter& counter : counters) totals.push_back(counter.finish());
    return totals;
}

}  // namespace fhash::dedup
