// One run of dedup: inventory, search for duplicates, plan, apply.
#pragma once

#include "dedup/chunk_scan.hpp"
#include "dedup/plan.hpp"

namespace fhash::dedup {

struct Request {
    FileSet selection;
    /// If empty, whole files are compared.
    std::vector<Chunking> chunkings;
    std::optional<std::uint64_t> memory;
    std::optional<PlanOptions> apply;
    /// Stop after planning.
    bool dry_run = false;
};

/// The plan's actions, with their results unless this was a dry run.
struct Outcome {
    Method method = Method::reflink;
    std::vector<Action> actions;
    /// How much the file systems' free space grew. Empty for a dry run.
    std::optional<std::uint64_t> freed_bytes;
};

struct Report {
    /// The other fields refer to files by index into this.
    std::vector<File> files;
    /// These two count only the files that could be read.
    std::uint64_t file_count = 0;
    std::uint64_t bytes = 0;
    std::vector<Group> groups;
    std::vector<ChunkTotals> chunkings;
    std::optional<Outcome> outcome;
};

/// `bytes_to_read` is set once that is known, for a progress bar.
Report run(Executor& executor, const Request& request, std::atomic<std::uint64_t>& bytes_to_read);

}  // namespace fhash::dedup
