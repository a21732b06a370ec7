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
          matches_(matches),
          totals_{.chunking = chunking,
                  .repeated_by_file = std::vector<std::uint64_t>(inventory.files().size())},
          held_(scratch),
          index_(scratch, memory,
                 [this](const Chunk& chunk, KeptChunk* kept) { count(chunk, kept); }) {}

    /// Nothing counts until the whole file has been read without fault.
    void hold(const ChunkSegment::Chunks& chunks) {
        for (const Chunk& chunk : chunks.stored) held_.add(chunk);
        for (const auto& [length, count] : chunks.holes) held_holes_[length] += count;
    }

    void end_file(bool failed) {
        held_.drain([&](std::span<const Chunk> chunks) {
            if (!failed) index_.add(chunks);
        });
        for (const auto& [length, count] : std::exchange(held_holes_, {})) {
            if (!failed) count_zeros(length, count);
        }
    }

    ChunkTotals finish() {
        index_.finish();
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
        const std::uint32_t freed = kept != nullptr ? pair_up(chunk, *kept) : 0;
        totals_.reclaimable_bytes += freed;
        if (chunk.key.is_zeros()) return count_zeros(chunk.length, 1);
        ++totals_.chunks;
        if (kept == nullptr) return count_unique(chunk.length);
        totals_.shared_bytes += chunk.stored - std::min(chunk.stored, freed);
        totals_.repeated_by_file[file_at(inventory_.files(), chunk.position)] += chunk.length;
    }

    /// Returns the bytes that sharing the two would free.
    std::uint32_t pair_up(const Chunk& chunk, KeptChunk& kept) {
        // A copy that is shared already would free nothing, so it becomes the one that stays. The
        // first copy precedes all that were matched with it, and so hands the new storage on.
        if (chunk.stored > 0 && chunk.own == 0 && kept.own > 0) {
            if (matches_ != nullptr) matches_->add({kept.position, chunk.position, chunk.length});
            return std::exchange(kept, chunk).own;
        }
        if (matches_ != nullptr &&
            is_stored_apart({chunk.stored, chunk.own, chunk.place}, kept.place))
            matches_->add({chunk.position, kept.position, chunk.length});
        return chunk.own;
    }

    const Inventory& inventory_;
    DuplicateRuns* matches_;
    ChunkTotals totals_;
    std::set<std::uint64_t> zero_lengths_;
    Spool<Chunk> held_;
    HoleCounts held_holes_;
    ChunkIndex index_;
};

/// Divides the scan into tasks: one segment of a big file, or several small files.
class Schedule {
public:
    Schedule(const Inventory& inventory, std::span<const Chunking> chunkings)
        : files_(inventory.files()), segment_size_(segment_size(inventory.context(), chunkings)) {
        constexpr std::uint64_t largest_small_file = 256 * kib;
        constexpr std::uint64_t bytes_per_batch = mib;
        const std::size_t files_per_batch =
            std::min<std::size_t>(inventory.context().files_per_job(), 32);
        const auto is_small = [&](std::size_t i) {
            return i < files_.size() && files_[i].status.size <= largest_small_file;
        };
        for (std::size_t first = 0, end = 0; first < files_.size(); first = end) {
            ++end;
            while (is_small(first) && is_small(end) && end - first < files_per_batch &&
                   files_[end].position - files_[first].position < bytes_per_batch)
                ++end;
            batches_.push_back({first, end, size_});
            size_ += (files_[first].status.size + segment_size_ - 1) / segment_size_;
        }
    }

    std::size_t size() const { return size_; }

    std::vector<ChunkSegment> segments(std::size_t task) const {
        const Batch& batch =
            *std::prev(std::partition_point(batches_.begin(), batches_.end(),
                                            [&](const Batch& b) { return b.first_task <= task; }));
        const std::uint64_t begin = (task - batch.first_task) * segment_size_;
        std::vector<ChunkSegment> found;
        for (std::size_t i = batch.first_file; i < batch.end_file; ++i)
            found.push_back({i, {begin, std::min(begin + segment_size_, files_[i].status.size)}});
        return found;
    }

private:
    struct Batch {
        std::size_t first_file;
        std::size_t end_file;
        std::size_t first_task;
    };

    static std::uint64_t segment_size(const ReadContext& context,
                                      std::span<const Chunking> chunkings) {
        // A limited rate should not come in bursts.
        std::uint64_t size =
            context.options().bytes_per_second > 0
                ? 256 * kib
                : std::clamp<std::uint64_t>(context.window_size(context.threads() / context.jobs()),
                                            256 * kib, 4 * mib);
        // Enough chunks to fill the lanes and to repay reading the context, if memory allows.
        for (const Chunking& chunking : chunkings) {
            const std::uint64_t wanted = chunking.content_defined ? 64 : kernels::max_lanes;
            size = std::max({size, chunking.size, std::min(wanted * chunking.size, 16 * mib)});
        }
        return size;
    }

    const std::vector<File>& files_;
    std::uint64_t segment_size_;
    std::vector<Batch> batches_;
    std::size_t size_ = 0;
};

struct CutSegments : std::vector<ChunkSegment> {
    std::size_t memory() const {
        std::size_t total = 0;
        for (const ChunkSegment& segment : *this) {
            for (const auto& chunks : segment.by_chunking)
                total += sizeof chunks + chunks.stored.capacity() * sizeof(Chunk);
        }
        return 4 * total;  // so that only a fraction of the window comes on top of --memory
    }
};

}  // namespace

std::vector<ChunkTotals> scan_chunks(Inventory& inventory, std::span<const Chunking> chunkings,
                                     Scratch& scratch, std::uint64_t memory,
                                     DuplicateRuns* matches) {
    ReadContext& context = inventory.context();
    std::deque<ChunkCounter> counters;
    for (const Chunking& chunking : chunkings)
        counters.emplace_back(inventory, chunking, scratch, memory / chunkings.size(), matches);

    context.add_no_more_threads();
    std::vector<std::optional<ChunkReader>> readers(context.most_threads());
    Pipeline<CutSegments, CutSegments> pipeline(
        inventory.executor(), {.request =
                                   [&](CutSegments& segments, Workspace& workspace, ReadRequests&) {
                                       auto& reader = readers[workspace.thread];
                                       (reader ? *reader : reader.emplace(inventory, chunkings))
                                           .read(segments, workspace);
                                   },
                               .conclude = [](CutSegments& segments, std::span<Ticket>,
                                              CutSegments& out) { out = std::move(segments); },
                               .deliver =
                                   [&](const CutSegments& segments) {
                                       for (const ChunkSegment& segment : segments) {
                                           File& file = inventory.files()[segment.file];
                                           if (segment.error) inventory.fail(file, *segment.error);
                                           for (std::size_t k = 0; k < counters.size(); ++k) {
                                               if (!file.failed)
                                                   counters[k].hold(segment.by_chunking[k]);
                                               if (segment.range.end == file.status.size)
                                                   counters[k].end_file(file.failed);
                                           }
                                       }
                                   }});
    const Schedule schedule(inventory, chunkings);
    for (std::size_t task = 0; task < schedule.size(); ++task)
        pipeline.submit({CutSegments{schedule.segments(task)}});
    pipeline.finish();

    std::vector<ChunkTotals> totals;
    totals.reserve(counters.size());
    for (ChunkCounter& counter : counters) totals.push_back(counter.finish());
    return totals;
}

}  // namespace fhash::dedup
