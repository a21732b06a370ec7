#include "dedup/whole_files.hpp"

#include <algorithm>
#include <tuple>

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
    std::size_t file = 0;
    std::uint64_t size = 0;
    std::uint64_t sample = 0;
    Digest digest;
    Footprint footprint;

    auto key() const { return std::tie(size, sample, digest); }
};

std::uint64_t reclaimable_bytes_of(const std::vector<Copy>& copies) {
    const Copy& kept = copy_to_keep(copies);
    std::uint64_t total = 0;
    std::map<std::uint32_t, std::size_t> users;
    for (const Copy& copy : copies) {
        if (&copy == &kept || !is_stored_apart(copy.footprint, kept.footprint.place)) continue;
        total += copy.footprint.own;
        // Storage that copies share with each other is freed when they all give it up. With only
        // one user here, it is held by something that we do not see.
        if (copy.footprint.place != 0 && ++users[copy.footprint.place] == 2)
            total += copy.footprint.stored;
    }
    return total;
}

class Search {
public:
    explicit Search(Inventory& inventory)
        : inventory_(inventory), context_(inventory.context()), files_(inventory.files()) {
        candidates_.reserve(files_.size());
        for (const File& file : files_)
            candidates_.push_back({candidates_.size(), file.status.size});
    }

    std::vector<Group> run(std::atomic<std::uint64_t>& bytes_to_read) {
        narrow(&Search::sample);
        std::uint64_t total = 0;
        for (const Candidate& candidate : drop_loners()) total += candidate.size;
        bytes_to_read = context_.bytes_done() + total;
        narrow(&Search::hash, batch_size);
        narrow(&Search::measure);
        return groups();
    }

private:
    /// Calls `visit` with each set of two or more candidates that are equal so far.
    template <class Visit>
    void for_each_set(Visit visit) {
        std::erase_if(candidates_, [&](const Candidate& c) { return files_[c.file].failed; });
        std::vector<const Candidate*> order;
        order.reserve(candidates_.size());
        for (const Candidate& candidate : candidates_) order.push_back(&candidate);
        std::stable_sort(order.begin(), order.end(), [](const Candidate* a, const Candidate* b) {
            return a->key() < b->key();
        });
        for (auto first = order.begin(); first != order.end();) {
            const auto end = std::find_if(first, order.end(), [&](const Candidate* c) {
                return c->key() != (*first)->key();
            });
            if (end - first > 1) visit(std::span(first, end));
            first = end;
        }
    }

    /// What is left stays in the walk's order, in which files are quickest to open.
    const std::vector<Candidate>& drop_loners() {
        std::vector<bool> has_equal(files_.size());
        for_each_set([&](auto set) {
            for (const Candidate* candidate : set) has_equal[candidate->file] = true;
        });
        std::erase_if(candidates_, [&](const Candidate& c) { return !has_equal[c.file]; });
        return candidates_;
    }

    struct Item {
        Candidate* candidate;
        std::optional<Error> error;
    };
    /// Fills in one more field of the candidate, or asks for its digest.
    using Stage = std::optional<Error> (Search::*)(Candidate&, Workspace&, ReadRequests&);

    void narrow(Stage stage, std::size_t per_batch = files_per_batch) {
        per_batch = std::min(per_batch, inventory_.executor().batch_size());
        Pipeline<Item, Delivered<Item>> pipeline(
            inventory_.executor(),
            {.request =
                 [&](Item& item, Workspace& workspace, ReadRequests& requests) {
                     item.error = (this->*stage)(*item.candidate, workspace, requests);
                 },
             .conclude =
                 [&](Item& item, std::span<Ticket> reads, Delivered<Item>& failures) {
                     if (!reads.empty())
                         item.error = take_digest(*item.candidate, reads.front().result);
                     if (item.error) failures.push_back(std::move(item));
                 },
             .deliver =
                 [&](const Delivered<Item>& failures) {
                     for (const auto& [candidate, error] : failures)
                         inventory_.fail(files_[candidate->file], error.value_or(Error()));
                 }});
        for (std::size_t first = 0, count = drop_loners().size(); first < count;
             first += per_batch) {
            std::vector<Item> items;
            for (std::size_t i = first; i < std::min(first + per_batch, count); ++i)
                items.push_back({&candidates_[i]});
            pipeline.submit(std::move(items));
        }
        pipeline.finish();
    }

    std::optional<Error> sample(Candidate& candidate, Workspace& workspace,
                                ReadRequests& /*requests*/) {
        if (candidate.size <= largest_unsampled_file) return std::nullopt;
        static const std::array<std::uint8_t, sample_size> zeros{};
        const auto opened = open_unchanged(workspace.resolver, files_[candidate.file]);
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

    std::optional<Error> hash(Candidate& candidate, Workspace& /*workspace*/,
                              ReadRequests& requests) {
        const File& file = files_[candidate.file];
        requests.push_back(
            {file.location, file.is_device() ? Access::stream : Access::walked, sha256()});
        return std::nullopt;
    }

    std::optional<Error> take_digest(Candidate& candidate, const ReadResult& result) const {
        if (result.error || !result.status) return result.error;
        const File& file = files_[candidate.file];
        if (file.is_device() ? result.status->size != candidate.size
                             : !result.status->same_version(file.status))
            return changed_while_read();
        candidate.digest = result.checksums[0].digest;
        return std::nullopt;
    }

    std::optional<Error> measure(Candidate& candidate, Workspace& workspace,
                                 ReadRequests& /*requests*/) {
        Resolver& resolver = workspace.resolver;
        const File& file = files_[candidate.file];
        const auto volume = inventory_.volume_of(resolver, file);
        if (!volume) return volume.error();
        if (!volume->may_share && file.status.allocated >= candidate.size) {
            candidate.footprint = {candidate.size, candidate.size};
            return std::nullopt;
        }
        const auto opened = open_unchanged(resolver, file);
        if (!opened) return opened.error();
        DataFinder finder;
        const auto extents = extents_within(*opened, *volume, finder, {0, candidate.size});
        if (!extents) return extents.error();
        candidate.footprint = footprint_of(*extents, {0, candidate.size});
        return std::nullopt;
    }

    std::vector<Group> groups() {
        std::vector<Group> found;
        for_each_set([&](auto set) {
            Group& group = found.emplace_back(Group{set[0]->digest, set[0]->size});
            for (const Candidate* c : set) group.copies.push_back({c->file, c->footprint});
            group.reclaimable_bytes = reclaimable_bytes_of(group.copies);
        });
        std::sort(found.begin(), found.end(), [](const Group& a, const Group& b) {
            return std::tuple(b.reclaimable_bytes, b.duplicate_bytes(), a.copies[0].file) <
                   std::tuple(a.reclaimable_bytes, a.duplicate_bytes(), b.copies[0].file);
        });
        return found;
    }

    Inventory& inventory_;
    ReadContext& context_;
    std::vector<File>& files_;
    std::vector<Candidate> candidates_;
};

}  // namespace

const Copy& copy_to_keep(const std::vector<Copy>& copies) {
    return *std::min_element(copies.begin(), copies.end(), [](const Copy& a, const Copy& b) {
        return a.footprint.own < b.footprint.own;
    });
}

std::vector<Group> find_equal_files(Inventory& inventory,
                                    std::atomic<std::uint64_t>& bytes_to_read) {
    return Search(inventory).run(bytes_to_read);
}

}  // namespace fhash::dedup
