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
    struct Nodes {
        std::vector<std::uint8_t> digests;
        std::size_t level = 0;  // above the leaves
    };

    virtual ~TreeHash() = default;

    /// Of the `data` at `offset` in the file. Safe from any thread, in any order.
    virtual Nodes hash_stretch(Scheduler& scheduler, Bytes data, std::uint64_t offset) const = 0;
    /// Takes the stretches in the file's order.
    virtual void append(Scheduler& scheduler, const Nodes& nodes) = 0;
    /// Like append for the `length` zeros at `offset`.
    virtual void append_zeros(Scheduler& scheduler, std::uint64_t length, std::uint64_t offset);
    /// Leaves the object ready for another file.
    virtual Digest finish(Scheduler& scheduler, std::uint64_t file_size) = 0;

    /// In place of all the above: sets digests[i] to the digest of the whole file inputs[i].
    virtual void hash_files(Scheduler& scheduler, std::span<const Bytes> inputs,
                            std::span<Digest> digests);
};

inline constexpr std::size_t most_zeros = 2 * mib;
/// What a hole holds: `length` zeros, or most_zeros if that is less.
Bytes zeros(std::uint64_t length);

/// The Linux fs-verity digest: a Merkle tree of 4 KiB blocks, without salt.
std::unique_ptr<TreeHash> make_fsverity_tree();
std::unique_ptr<TreeHash> make_blake3_tree();

}  // namespace fhash
