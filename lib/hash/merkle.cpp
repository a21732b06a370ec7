#include "hash/merkle.hpp"

#include <algorithm>

#include "hash/batch.hpp"
#include "kernels/portable/words.hpp"

namespace fhash {

MerkleTree::Digests MerkleTree::hash_blocks(Scheduler& scheduler, Bytes data) {
    std::vector<Bytes> blocks;
    blocks.reserve(data.size() / block_size + 1);
    for (; data.size() >= block_size; data = data.subspan(block_size)) {
        blocks.push_back(data.first(block_size));
    }
    std::array<std::uint8_t, block_size> last{};
    if (!data.empty()) {
        std::copy(data.begin(), data.end(), last.begin());
        blocks.emplace_back(last);
    }
    std::vector<Digest> digests(blocks.size());
    hash_each(scheduler, blocks, digests);

    Digests joined;
    joined.reserve(digests.size() * scheduler.choice().algorithm().digest_size);
    for (const Digest& digest : digests) {
        joined.insert(joined.end(), digest.bytes().begin(), digest.bytes().end());
    }
    return joined;
}

void MerkleTree::add(Scheduler& scheduler, std::size_t level, const Digests& digests) {
    constexpr std::size_t enough_for_all_lanes = 48 * block_size;
    if (digests.empty()) return;
    if (level == levels_.size()) levels_.emplace_back();
    Digests& waiting = levels_[level];
    waiting.insert(waiting.end(), digests.begin(), digests.end());
    if (waiting.size() < enough_for_all_lanes) return;

    const std::size_t whole = waiting.size() / block_size * block_size;
    const Digests parents = hash_blocks(scheduler, Bytes(waiting).first(whole));
    waiting.erase(waiting.begin(), waiting.begin() + static_cast<std::ptrdiff_t>(whole));
    add(scheduler, level + 1, parents);
}

Digest MerkleTree::finish(Scheduler& scheduler, std::uint64_t file_size) {
    // struct fsverity_descriptor: version, algorithm (SHA-256), log2 of the block size, salt size.
    std::array<std::uint8_t, 256> descriptor{1, 1, 12, 0};
    kernels::store_word<std::endian::little>(&descriptor[8], file_size);

    const std::size_t digest_size = scheduler.choice().algorithm().digest_size;
    for (std::size_t level = 0; level < levels_.size(); ++level) {
        const Digests digests = std::move(levels_[level]);
        if (level + 1 == levels_.size() && digests.size() == digest_size) {
            std::copy(digests.begin(), digests.end(), &descriptor[16]);
        } else {
            add(scheduler, level + 1, hash_blocks(scheduler, digests));
        }
    }
    levels_.clear();
    return hash_one(scheduler, descriptor);
}

}  // namespace fhash
