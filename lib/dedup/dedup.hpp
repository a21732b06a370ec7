// One run of dedup: inventory, search for duplicates, plan, apply.
#pragma once

#include "dedup/chunk_scan.hpp"
#include "dedup/folders.hpp"
#include "dedup/plan.hpp"

namespace fhash::dedup {

struct Request {
    FileSet selection;
    /// If empty, whole files are compared.
    std::vector<Chunking> chunkings;
    bool folders = false;
    std::optional<std::uint64_t> memory;
    std::string cache;
    std::optional<PlanOptions> apply;
    /// Stop after planning.
    bool dry_run = false;
    /// The same, and write the plan to this file.
    std::string save_plan;
};

/// The plan's actions, with their results unless this was a dry run.
struct Outcome {
    PlanOptions options;
    Actions actions;
    /// How much the file systems' free space grew. Empty for a dry run.
    std::optional<std::uint64_t> freed_bytes;

    struct Skipped {
        std::uint64_t files = 0;
        std::uint64_t bytes = 0;
    };
    /// By reason.
    std::map<std::string_view, Skipped> skipped() const;
};

/// It has groups or chunkings, unless it comes from a saved plan.
struct Report {
    /// The other fields refer to files by index into this.
    FileList files;
    /// These two count only the files that could be read.
    std::uint64_t file_count = 0;
    std::uint64_t bytes = 0;
    std::unique_ptr<Groups> groups;
    /// What of the groups' savings the method can have.
    std::uint64_t reclaimable_bytes = 0;
    std::optional<FolderReport> folders;
    std::vector<ChunkTotals> chunkings;
    std::optional<Outcome> outcome;
};

Report run(Executor& executor, Request request);

/// Changes the current folder to the one in which the plan was made.
Report run_saved_plan(Executor& executor, const std::string& path, bool dry_run,
                      bool assume_separate);

}  // namespace fhash::dedup
