#include "container/member_source.hpp"

#include "base/path.hpp"
#include "entry/content.hpp"

namespace fhash {

MemberSource::MemberSource(const MemberIndex& members, Options options)
    : members_(members), options_(std::move(options)), coverage_(options_.scope) {
    if (!options_.scope.shard.is_whole()) options_.selection.shards.push_back(options_.scope.shard);
}

Entries MemberSource::next_batch() {
    const std::string& root = options_.root;
    Entries batch;
    batch.reserve(batch_size);
    const std::size_t standing = members_.size();
    const std::size_t end = standing + (options_.gives_replaced ? members_.replaced_count() : 0);
    while (next_ < end && batch.size() < batch_size) {
        Entry entry = next_ < standing ? members_[next_] : members_.replaced(next_ - standing);
        ++next_;
        if (!root.empty()) {
            if (entry.path == root || !is_within(entry.path, root)) continue;
            entry.path.erase(0, root.size() + 1);
        }
        if (!coverage_.holds(entry.path, entry.type) || !options_.selection.holds(entry) ||
            (options_.leaves_out && options_.leaves_out(entry)))
            continue;
        entry.checksums = checksums_by(options_.algorithms, entry.checksums);
        batch.push_back(std::move(entry));
    }
    return batch;
}

}  // namespace fhash
