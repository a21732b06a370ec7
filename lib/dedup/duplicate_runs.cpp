#include "dedup/duplicate_runs.hpp"

namespace fhash::dedup {
namespace {

bool can_merge(const DuplicateRun& run, const DuplicateRun& next, const FileList& files) {
    // The kernel refuses two ranges of one file that overlap.
    const std::uint64_t distance =
        std::max(run.target, run.source) - std::min(run.target, run.source);
    return next.target == run.target + run.length && next.source == run.source + run.length &&
           (run.is_zeros() || run.length + next.length <= distance) &&
           files.file_at(next.target) == files.file_at(run.target) &&
           files.file_at(next.source) == files.file_at(run.source);
}

}  // namespace

void DuplicateRuns::drain_runs(const FileList& files,
                               const std::function<void(const DuplicateRun&)>& take) {
    DuplicateRun run{};
    matches_.drain([&](const DuplicateRun& match) {
        if (run.length > 0 && can_merge(run, match, files)) {
            run.length += match.length;
            return;
        }
        if (run.length > 0) take(run);
        run = match;
    });
    if (run.length > 0) take(run);
}

}  // namespace fhash::dedup
