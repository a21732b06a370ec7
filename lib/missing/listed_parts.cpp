#include "missing/listed_parts.hpp"

#include <algorithm>

#include "compare/part_size_search.hpp"
#include "hash/parts.hpp"

namespace fhash {

void ListedParts::add(EntrySource& objects, const Algorithm& etag) {
    etag_ = &etag;
    for (Entries batch; !(batch = objects.next_batch()).empty();) {
        for (const Entry& object : batch) {
            const Checksum* const checksum = object.checksums.find(etag);
            if (checksum == nullptr || !object.size) continue;
            const std::uint64_t count = part_count_of(checksum->digest);
            if (count > 0 || *object.size >= multipart_threshold)
                counts_by_size_.emplace_back(*object.size, count);
        }
    }
    std::sort(counts_by_size_.begin(), counts_by_size_.end());
    counts_by_size_.erase(std::unique(counts_by_size_.begin(), counts_by_size_.end()),
                          counts_by_size_.end());
}

void ListedParts::prepare(Resolver& resolver, ReadRequest& request) const {
    if (counts_by_size_.empty() || !request.algorithms.contains(*etag_)) return;
    const auto status = resolver.status(request.location);
    if (!status) return;
    const std::uint64_t size = status->size;
    std::vector<std::vector<std::uint64_t>> by_count;
    if (size < multipart_threshold) by_count.push_back({uncut});
    for (auto row = std::ranges::lower_bound(counts_by_size_, std::pair(size, std::uint64_t{0}));
         row != counts_by_size_.end() && row->first == size; ++row)
        by_count.push_back(likely_part_sizes(size, row->second));

    // The likeliest for each count come first, as there may be no room for all.
    std::vector<std::uint64_t> sizes;
    for (std::size_t rank = 0; rank < most_part_sizes; ++rank) {
        for (const auto& likely : by_count) {
            if (rank < likely.size() && sizes.size() < most_part_sizes)
                sizes.push_back(likely[rank]);
        }
    }
    if (!sizes.empty()) try_part_sizes(request, *etag_, std::move(sizes));
}

}  // namespace fhash
