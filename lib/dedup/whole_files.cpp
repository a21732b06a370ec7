#include "dedup/whole_files.hpp"

#include <tuple>

#include "base/raw_bytes.hpp"
#include "dedup/quick_hash.hpp"
#include "pipeline/pipeline.hpp"

namespace fhash::dedup {
namespace {

constexpr std::uint64_t sample_size = 4 * kib;
// Up to this size, hashing a file costs little more than opening and sampling it.
constexpr std::uint64_t largest_unsampled_file = 64 * kib;
constexpr std::size_t files_per_batch = 32;

/// A file that may have an equal. Each stage fills in one more field, and drops what is then alone.
struct Candidate {
    std::uint64_t size = 0;
    std::uint64_t sample = 0;
    Sha256 digest{};
    Copy copy;
    /// A manifest has the digest of a file in its set, and so no sample to compare with.
    bool has_recorded_peer = false;

    bool may_equal(const Candidate& other) const {
        return size == other.size && sample == other.sample && digest == other.digest;
    }
};

/// A set's first candidate tells whether any meets a record.
struct BySet {
    bool operator()(const Candidate& a, const Candidate& b) const {
        if (a.size != b.size) return a.size < b.size;
        if (a.sample != b.sample) return a.sample < b.sample;
        for (std::size_t i = 0; i < a.digest.size(); ++i) {
            if (a.digest[i] != b.digest[i]) return a.digest[i] < b.digest[i];
        }
        return a.has_recorded_peer != b.has_recorded_peer ? a.has_recorded_peer
                                                          : a.copy.file < b.copy.file;
    }
};

/// The order in which files are quickest to open.
struct ByWalk {
    bool operator()(const Candidate& a, const Candidate& b) const {
        return a.copy.file < b.copy.file;
    }
};

class Search {
public:
    Search(Inventory& inventory, Cache& cache, std::uint64_t memory)
        : inventory_(inventory),
          files_(inventory.files()),
          cache_(cache),
          scratch_(memory / 4),
          sets_(scratch_, memory / 3),
          queue_(scratch_, memory / 3) {}

    void run(Groups& groups) {
        for (std::size_t file = 0; file < files_.size(); ++file) {
            sets_.add({.size = files_.size_of(file),
                       .copy = {.file = file, .is_protected = files_.is_protected(file)},
                       .has_recorded_peer = files_.is_recorded(file)});
        }
        std::uint64_t total = 0;
        const auto enqueue = [&](const Candidate& candidate) { queue_.add(candidate); };
        drop_unique(enqueue);
        narrow(&Search::sample, files_per_batch, [](const Candidate& candidate) {
            return candidate.size > largest_unsampled_file && !candidate.has_recorded_peer;
        });
        drop_unique([&](const Candidate& candidate) {
            if (!files_.is_recorded(candidate.copy.file)) total += candidate.size;
            enqueue(candidate);
        });
        inventory_.context().begin_phase("comparing", total);
        narrow(&Search::hash, batch_size);
        drop_unique(enqueue);
        narrow(&Search::measure, files_per_batch);
        gather(groups);
    }

private:
    struct Item {
        Candidate candidate;
        File file;
        std::optional<Error> error;
        /// What had to be read, and is for the cache.
        std::optional<CacheKind> cache_miss;
    };
    /// Fills in one more field of the candidate, or asks for its digest.
    using Stage = std::optional<Error> (Search::*)(Item&, Workspace&, ReadRequests&);

    /// Empties the sets, and gives `take` the candidates of each that has two or more.
    template <class Take>
    void drop_unique(Take take) {
        Candidate first;
        bool has_equal = false;
        sets_.drain([&](Candidate candidate) {
            if (!candidate.may_equal(first)) {
                first = candidate;
                has_equal = false;
                return;
            }
            if (!std::exchange(has_equal, true)) take(first);
            candidate.has_recorded_peer = first.has_recorded_peer;
            take(candidate);
        });
    }

    /// Takes the queue through a stage, and back into the sets.
    void narrow(Stage stage, std::size_t per_batch, bool (*needs)(const Candidate&) = nullptr) {
        per_batch = std::min(per_batch, inventory_.executor().batch_size());
        Pipeline<Item, Delivered<Item>> pipeline(
            inventory_.executor(),
            {.request =
                 [&](Item& item, Workspace& workspace, ReadRequests& requests) {
                     item.error = (this->*stage)(item, workspace, requests);
                 },
             .conclude =
                 [&](Item& item, std::span<Ticket> reads, Delivered<Item>& out) {
                     if (!reads.empty()) item.error = take_digest(item, reads.front().result);
                     out.push_back(std::move(item));
                 },
             .deliver =
                 [&](const Delivered<Item>& items) {
                     for (const Item& item : items) deliver(item);
                 }});
        std::vector<Item> batch;
        queue_.drain([&](const Candidate& candidate) {
            if (needs != nullptr && !needs(candidate)) return sets_.add(candidate);
            batch.push_back({candidate, files_[candidate.copy.file]});
            if (batch.size() == per_batch) pipeline.submit(std::exchange(batch, {}));
        });
        pipeline.submit(std::move(batch));
        pipeline.finish();
    }

    void deliver(const Item& item) {
        if (item.error) return inventory_.fail(item.file, *item.error);
        const Candidate& candidate = item.candidate;
        if (item.cache_miss) {
            cache_.add(item.file, {*item.cache_miss},
                       item.cache_miss == CacheKind::sample ? raw_bytes(candidate.sample)
                                                            : raw_bytes(candidate.digest));
        }
        sets_.add(candidate);
    }

    /// False if the value must be read.
    template <class Value>
    bool cache_lookup(Item& item, CacheKind kind, Value& value) {
        const auto cached = cache_.find(item.file, {kind});
        if (cached && cached->size() == sizeof value) {
            value = from_raw_bytes<Value>(*cached);
        } else {
            item.cache_miss = kind;
        }
        return !item.cache_miss;
    }

    std::optional<Error> sample(Item& item, Workspace& workspace, ReadRequests& /*requests*/) {
        Candidate& candidate = item.candidate;
        if (cache_lookup(item, CacheKind::sample, candidate.sample)) return std::nullopt;
        static const std::array<std::uint8_t, sample_size> zeros{};
        const auto opened = open_unchanged(workspace.resolver, item.file);
        if (!opened) return opened.error();
        workspace.reader.start(*opened, 0);
        const std::uint64_t middle = candidate.size / 2 / sample_size * sample_size;
        for (const std::uint64_t offset :
             {std::uint64_t{0}, middle, candidate.size - sample_size}) {
            const auto window = workspace.reader.window({offset, offset + sample_size});
            if (!window) return window.error();
            candidate.sample = quick_hash(window->data != nullptr ? window->bytes() : Bytes(zeros),
                                          candidate.sample);
        }
        return check_version(*opened);
    }

    std::optional<Error> hash(Item& item, Workspace& /*workspace*/, ReadRequests& requests) {
        const File& file = item.file;
        if (file.recorded) {
            item.candidate.digest = *file.recorded;
        } else if (cache_lookup(item, CacheKind::digest, item.candidate.digest)) {
            inventory_.context().count_holes(file.status.size);  // for the progress bar
        } else {
            requests.push_back(
                {file.location, file.is_device() ? Access::stream : Access::walked, sha256()});
        }
        return std::nullopt;
    }

    static std::optional<Error> take_digest(Item& item, const ReadResult& result) {
        if (result.error || !result.status) return result.error;
        const File& file = item.file;
        if (file.is_device() ? result.status->size != file.status.size
                             : !result.status->same_version(file.status))
            return changed_while_read();
        item.candidate.digest = packed(result.checksums[0].digest);
        return std::nullopt;
    }

    /// Never cached, since sharing extents leaves the ctime as it is.
    std::optional<Error> measure(Item& item, Workspace& workspace, ReadRequests& /*requests*/) {
        const File& file = item.file;
        const std::uint64_t size = file.status.size;
        Copy& copy = item.candidate.copy;
        copy.footprint = {size, size};
        if (inventory_.is_offline()) return std::nullopt;
        const auto volume = inventory_.volume_of(workspace.resolver, file);
        if (!volume) return volume.error();
        if (!volume->may_share && file.status.allocated >= size) return std::nullopt;
        const auto opened = open_unchanged(workspace.resolver, file);
        if (!opened) return opened.error();
        DataFinder finder;
        const auto extents = extents_within(*opened, *volume, finder, {0, size});
        if (!extents) return extents.error();
        const auto nocow = is_nocow(*opened, *volume);
        if (!nocow) return nocow.error();
        copy.footprint = footprint_of(*extents, {0, size});
        copy.is_nocow = *nocow;
        if (copy.footprint.owns_compressed) inventory_.has_compressed_data = true;
        return std::nullopt;
    }

    void gather(Groups& groups) {
        Group group;
        const auto finish = [&] {
            if (group.copies.empty()) return;
            group.reclaimable_bytes = reclaimable_bytes_of(group.copies);
            groups.add(group);
        };
        drop_unique([&](const Candidate& candidate) {
            if (candidate.digest != group.digest || candidate.size != group.size) {
                finish();
                group = {candidate.digest, candidate.size};
            }
            group.copies.push_back(candidate.copy);
        });
        finish();
    }

    Inventory& inventory_;
    const FileList& files_;
    Cache& cache_;
    Scratch scratch_;
    Sorter<Candidate, BySet> sets_;
    Sorter<Candidate, ByWalk> queue_;
};

}  // namespace

void find_equal_files(Inventory& inventory, Cache& cache, std::uint64_t memory, Groups& groups) {
    Search(inventory, cache, memory).run(groups);
}

}  // namespace fhash::dedup
