// One run of dedup, from the walk to the changes on disk.
#pragma once

#include "dedup/chunk_scan.hpp"
#include "dedup/reclaim.hpp"

namespace fhash::dedup {

struct Request {
    Selection selection;
    /// None: whole files.
    std::vector<Chunking> chunkings;
    std::optional<std::uint64_t> memory;
    std::optional<ApplyOptions> apply;
};

struct Report {
    /// Everything else names files by their index here.
    std::vector<File> files;
    /// Of the files that could be read.
    std::uint64_t file_count = 0;
    std::uint64_t bytes = 0;
    std::vector<Group> groups;
    std::vector<ChunkTotals> chunkings;
    std::optional<Applied> applied;
};

/// `bytes_to_read` is set once that is known, for a progress bar.
Report run(ReadContext& context, const Request& request, std::atomic<std::uint64_t>& bytes_to_read);

}  // namespace fhash::dedup
