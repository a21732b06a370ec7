#include <algorithm>

#include "hash/batch.hpp"
#include "hash/tree_hash.hpp"
#include "kernels/portable/words.hpp"

namespace fhash {
namespace {

constexpr std::size_t tree_block = 4096;
using Digests = std::vector<std::uint8_t>;

// A short last block is filled with zeros.
Digests hash_blocks(Scheduler& scheduler, Bytes data) {
    std::vector<Bytes> blocks;
    blocks.reserve(data.size() / tree_block + 1);
    for (; data.size() >= tree_block; data = data.subspan(tree_block)) {
        blocks.push_back(data.first(tree_block));
    }
    std::array<std::uint8_t, tree_block> last{};
    if (!data.empty()) {
        std::copy(data.begin(), data.end(), last.begin());
        blocks.emplace_back(last);
    }
    std::vector<Digest> digests(blocks.size());
    hash_messages(scheduler, blocks, digests);

    Digests joined;
    joined.reserve(digests.size() * scheduler.choice().algorithm().digest_size);
    for (const Digest& digest : digests) {
        joined.insert(joined.end(), digest.bytes().begin(), digest.bytes().end());
    }
    return joined;
}

class FsverityTree final : public TreeHash {
public:
    Nodes hash_stretch(Scheduler& scheduler, Bytes data, std::uint64_t /*offset*/) const override {
        return {hash_blocks(scheduler, data)};
    }
    void append(Scheduler& scheduler, const Nodes& leaves) override {
        add(scheduler, 0, leaves.digests);
    }
    void append_zeros(Scheduler& scheduler, std::uint64_t length, std::uint64_t offset) override;
    Digest finish(Scheduler& scheduler, std::uint64_t file_size) override;

private:
    void add(Scheduler& scheduler, std::size_t level, const Digests& digests);
    void add_copies(Scheduler& scheduler, std::size_t level, const Digests& digest,
                    std::uint64_t count);
    void hash_whole_blocks(Scheduler& scheduler, std::size_t level);

    std::vector<Digests> levels_;  // of each level, the digests not yet hashed into the next
};

Digests repeated(const Digests& digest, std::size_t count) {
    Digests joined;
    while (count-- > 0) joined.insert(joined.end(), digest.begin(), digest.end());
    return joined;
}

void FsverityTree::add(Scheduler& scheduler, std::size_t level, const Digests& digests) {
    constexpr std::size_t enough_for_all_lanes = 48 * tree_block;
    if (digests.empty()) return;
    if (level == levels_.size()) levels_.emplace_back();
    Digests& waiting = levels_[level];
    waiting.insert(waiting.end(), digests.begin(), digests.end());
    if (waiting.size() >= enough_for_all_lanes) hash_whole_blocks(scheduler, level);
}

void FsverityTree::hash_whole_blocks(Scheduler& scheduler, std::size_t level) {
    Digests& waiting = levels_[level];
    const std::size_t whole = waiting.size() / tree_block * tree_block;
    const Digests parents = hash_blocks(scheduler, Bytes(waiting).first(whole));
    waiting.erase(waiting.begin(), waiting.begin() + static_cast<std::ptrdiff_t>(whole));
    add(scheduler, level + 1, parents);
}

void FsverityTree::append_zeros(Scheduler& scheduler, std::uint64_t length,
                                std::uint64_t /*offset*/) {
    add_copies(scheduler, 0, hash_blocks(scheduler, Digests(tree_block)),
               (length + tree_block - 1) / tree_block);
}

// Blocks that hold only copies of one digest are equal too, so each level hashes just one of them.
void FsverityTree::add_copies(Scheduler& scheduler, std::size_t level, const Digests& digest,
                              std::uint64_t count) {
    const std::size_t per_block = tree_block / digest.size();
    if (count >= 2 * per_block) {
        const std::size_t waiting =
            level < levels_.size() ? levels_[level].size() / digest.size() : 0;
        const std::size_t to_fill_block = per_block - waiting % per_block;
        add(scheduler, level, repeated(digest, to_fill_block));
        hash_whole_blocks(scheduler, level);
        count -= to_fill_block;
        add_copies(scheduler, level + 1, hash_blocks(scheduler, repeated(digest, per_block)),
                   count / per_block);
        count %= per_block;
    }
    add(scheduler, level, repeated(digest, count));
}

Digest FsverityTree::finish(Scheduler& scheduler, std::uint64_t file_size) {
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
    const Bytes message = descriptor;
    Digest digest;
    hash_messages(scheduler, {&message, 1}, {&digest, 1});
    return digest;
}

}  // namespace

std::unique_ptr<TreeHash> make_fsverity_tree() { return std::make_unique<FsverityTree>(); }

}  // namespace fhash
