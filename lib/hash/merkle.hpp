// The Linux fs-verity digest: a Merkle tree of 4 KiB blocks, without salt. Its leaves are
// independent messages, so a single file can fill every lane of every core.
#pragma once

#include <vector>

#include "hash/scheduler.hpp"

namespace fhash {

class MerkleTree {
public:
    static constexpr std::size_t block_size = 4096;
    using Digests = std::vector<std::uint8_t>;

    /// The joined digests of the blocks of `data`. A short last block is filled with zeros.
    static Digests hash_blocks(Scheduler& scheduler, Bytes data);

    /// Takes what hash_blocks made of the file's next stretch.
    void add_leaves(Scheduler& scheduler, const Digests& leaves) { add(scheduler, 0, leaves); }
    Digest finish(Scheduler& scheduler, std::uint64_t file_size);

private:
    void add(Scheduler& scheduler, std::size_t level, const Digests& digests);

    std::vector<Digests> levels_;  // of each level, the digests not yet hashed into the next
};

}  // namespace fhash
