#include "dedup/chunk_reader.hpp"

#include <cstring>

#include "dedup/footprint.hpp"
#include "hash/batch.hpp"

namespace fhash::dedup {
namespace {

bool is_zeros(Bytes bytes) {
    return bytes[0] == 0 && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0;
}

std::uint64_t overlap(std::span<const Range> stretches, Range range) {
    std::uint64_t total = 0;
    for (const Range& stretch : stretches) {
        total += std::clamp(stretch.end, range.begin, range.end) -
                 std::clamp(stretch.begin, range.begin, range.end);
    }
    return total;
}

}  // namespace

ChunkReader::ChunkReader(Inventory& inventory, std::span<const Chunking> chunkings)
    : inventory_(inventory),
      context_(inventory.context()),
      chunkings_(chunkings),
      scheduler_(context_.choice(sha256())) {}

void ChunkReader::read(std::span<ChunkSegment> segments) {
    if (sources_.size() < segments.size()) sources_.resize(segments.size());
    for (std::size_t i = 0; i < segments.size(); ++i)
        segments[i].error = cut(sources_[i], segments[i], true);
    hash_pending();

    for (std::size_t i = 0; i < segments.size(); ++i) {
        Source& source = sources_[i];
        ChunkSegment& segment = segments[i];
        if (!source.view.release()) {
            // A plain read tells a failing disk from a file that has shrunk.
            segment.error = cut(source, segment, false);
            hash_pending();
        }
        if (!segment.error) segment.error = check_unchanged(source.opened, *source.file);
    }
}

std::optional<Error> ChunkReader::open(Source& source, const File& file) {
    if (source.file == &file) return std::nullopt;
    source.file = nullptr;
    source.opened = {};
    auto opened = open_unchanged(resolver_, file);
    if (!opened) return opened.error();
    const auto volume = inventory_.volumes().of(*opened);
    if (!volume) return volume.error();
    source.file = &file;
    source.opened = std::move(*opened);
    source.volume = *volume;
    source.finder = {};
    return std::nullopt;
}

Result<Window> ChunkReader::load(Source& source, Range range, std::span<const Range> data,
                                 bool may_map) {
    const OpenFile& file = source.opened;
    if (data.empty()) return Window{range};
    if (data.front() == range) {
        if (may_map && context_.should_map(file.status.size)) {
            if (const auto mapped = source.view.map(file, range.begin, range.size()))
                return Window{range, mapped->data()};
        }
        const auto bytes = source.view.read(file, range.begin, range.size());
        if (!bytes) return bytes.error();
        if (bytes->size() < range.size()) return changed_while_read();
        return Window{range, bytes->data()};
    }
    source.patchwork.assign(range.size(), 0);
    for (const Range& stretch : data) {
        const auto into =
            std::span(source.patchwork).subspan(stretch.begin - range.begin, stretch.size());
        const auto got = read_full_at(file.fd.get(), into, stretch.begin);
        if (!got) return got.error();
        if (*got < stretch.size()) return changed_while_read();
    }
    return Window{range, source.patchwork.data()};
}

std::optional<Error> ChunkReader::cut(Source& source, ChunkSegment& segment, bool may_map) {
    const File& file = inventory_.files()[segment.file];
    const std::uint64_t size = file.status.size;
    if (auto error = open(source, file)) return error;

    Range context = segment.range;
    for (const Chunking& chunking : chunkings_) {
        const Range needed = chunking.context(segment.range, size);
        if (needed.size() > 0)
            context = {std::min(context.begin, needed.begin), std::max(context.end, needed.end)};
    }
    const auto data = source.finder.within(source.opened, context);
    if (!data) return data.error();
    const auto extents = data->empty()
                             ? std::vector<Extent>()
                             : extents_within(source.opened, source.volume, source.finder, context);
    if (!extents) return extents.error();
    const auto window = load(source, context, *data, may_map);
    if (!window) return window.error();
    context_.count_read(overlap(*data, segment.range));

    segment.by_chunking.assign(chunkings_.size(), {});
    for (std::size_t k = 0; k < chunkings_.size(); ++k) {
        const Chunking& chunking = chunkings_[k];
        ChunkSegment::Chunks& chunks = segment.by_chunking[k];
        if (data->empty() && !chunking.content_defined) {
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
        const bool zeros =
            window.data == nullptr || is_zeros({window.at(range.begin), range.size()});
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

void ChunkReader::hash_pending() {
    digests_.resize(pending_.size());
    hash_each(scheduler_, pending_, digests_);
    for (std::size_t i = 0; i < pending_.size(); ++i)
        std::memcpy(pending_keys_[i]->words.data(), digests_[i].bytes().data(), sizeof(ChunkKey));
    pending_.clear();
    pending_keys_.clear();
}

}  // namespace fhash::dedup
