#pragma once

#include <memory>
#include <vector>

#include "hash/scheduler.hpp"

namespace fhash {

/// A digest whose leaves are independent messages, so that one file can fill every lane of every
/// core. An object hashes one file, stretch by stretch.
class TreeHash {
public:
    /// Every stretch but the last is a multiple of this.
    static constexpr std::size_t alignment = 4096;
    /// What a stretch contributes to the tree.
    using Nodes = std::vector<std::uint8_t>;

    virtual ~TreeHash() = default;

    /// Safe from any thread, in any order.
    virtual Nodes hash_stretch(Scheduler& scheduler, Bytes data) const = 0;
    /// Takes the stretches in the file's order.
    virtual void append(Scheduler& scheduler, const Nodes& nodes) = 0;
    /// Like append for `length` zeros, at a cost that does not grow with the length.
    virtual void append_zeros(Scheduler& scheduler, std::uint64_t length) = 0;
    virtual Digest finish(Scheduler& scheduler, std::uint64_t file_size) = 0;
};

/// The Linux fs-verity digest: a Merkle tree of 4 KiB blocks, without salt.
std::unique_ptr<TreeHash> make_fsverity_tree();

}  // namespace fhash
