#include "dedup/chunk_reader.hpp"

#include <cstring>

#include "dedup/footprint.hpp"
#include "hash/batch.hpp"

namespace fhash::dedup {

ChunkReader::ChunkReader(Inventory& inventory, std::span<const Chunking> chunkings)
    : inventory_(inventory), chunkings_(chunkings) {}

void ChunkReader::read(std::span<ChunkSegment> segments, Workspace& workspace) {
    Scheduler& scheduler = workspace.schedulers.of(sha256());
    while (sources_.size() < segments.size()) sources_.emplace_back(inventory_.context());
    for (std::size_t i = 0; i < segments.size(); ++i) {
        ChunkSegment& segment = segments[i];
        segment.error = open(sources_[i], inventory_.files()[segment.file], workspace.resolver);
        if (!segment.error) segment.error = cut(sources_[i], segment);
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
    }
}

std::optional<Error> ChunkReader::open(Source& source, const File& file, Resolver& resolver) {
    if (source.file == &file) return std::nullopt;
    source.file = nullptr;
    source.opened = {};
    auto opened = open_unchanged(resolver, file);
    if (!opened) return opened.error();
    const auto volume = inventory_.volumes().of(*opened);
    if (!volume) return volume.error();
    source.file = &file;
    source.opened = std::move(*opened);
    source.volume = *volume;
    source.finder = {};
    source.reader.start(source.opened, FileReader::any_size);
    return std::nullopt;
}

std::optional<Error> ChunkReader::cut(Source& source, ChunkSegment& segment) {
    const File& file = *source.file;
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
            add_chunks(file, *window, *extents, chunking.cuts(*window, segment.range, size),
                       chunks);
        }
    }
    return std::nullopt;
}

void ChunkReader::add_chunks(const File& file, const Window& window,
                             std::span<const Extent> extents, std::span<const std::uint64_t> cuts,
                             ChunkSegment::Chunks& chunks) {
    chunks.stored.reserve(cuts.size() - 1);  // so that the pending keys stay where they are
    for (std::size_t i = 1; i < cuts.size(); ++i) {
        const Range range{cuts[i - 1], cuts[i]};
        const Footprint footprint = footprint_of(extents, range);
        const bool zeros = window.is_zeros(range);
        if (zeros && footprint.stored == 0) {
            ++chunks.holes[range.size()];
            continue;
        }
        chunks.stored.push_back({{ChunkKey::of_zeros(range.size()), file.position + range.begin,
                                  static_cast<std::uint32_t>(footprint.own), footprint.place},
                                 static_cast<std::uint32_t>(range.size()),
                                 static_cast<std::uint32_t>(footprint.stored)});
        if (zeros) continue;
        pending_.emplace_back(window.at(range.begin), range.size());
        pending_keys_.push_back(&chunks.stored.back().key);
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
