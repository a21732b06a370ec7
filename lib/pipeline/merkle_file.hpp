#pragma once

#include <map>
#include <mutex>

#include "hash/merkle.hpp"
#include "pipeline/file_reader.hpp"
#include "pipeline/reading.hpp"

namespace fhash {

/// Takes the Merkle digest of a file on this thread alone, and gives the job its result.
void hash_merkle_alone(Reading& reading, FileReader& reader, Scheduler& scheduler);

/// A big file whose Merkle leaves all threads hash together, a segment at a time.
class MerkleFile {
public:
    static constexpr std::size_t segment_size = 2 * mib;

    MerkleFile(ReadContext& context, Reading reading);

    Ticket& ticket() const { return reading_.ticket(); }
    std::uint64_t segments() const { return segments_; }

    /// Call once for each segment, from any thread. True for the call that gave the job its result.
    bool hash_segment(std::uint64_t index, FileView& view, Scheduler& scheduler);

private:
    Result<Bytes> load(std::uint64_t offset, std::size_t length, FileView& view);

    ReadContext& context_;
    Reading reading_;
    std::uint64_t segments_;

    std::mutex mutex_;
    MerkleTree tree_;
    Reading::Pass pass_;
    std::uint64_t segments_in_tree_ = 0;
    std::map<std::uint64_t, MerkleTree::Digests> early_;  // finished before their predecessors
};

}  // namespace fhash
