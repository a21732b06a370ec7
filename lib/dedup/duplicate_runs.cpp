#include "dedup/duplicate_runs.hpp"

namespace fhash::dedup {
namespace {

bool can_merge(const DuplicateRun& run, const DuplicateRun& next, std::span<const File> files) {
    // The kernel refuses two ranges of one file that overlap.
    const std::uint64_t distance =
        std::max(run.target, run.source) - std::min(run.target, run.source);
    return next.target == run.target + run.length && next.source == run.source + run.length &&
           run.length + next.length <= distance &&
           file_at(files, next.target) == file_at(files, run.target) &&
           file_at(files, next.source) == file_at(files, run.source);
}

}  // namespace

void DuplicateRuns::drain_runs(std::span<const File> files,
                               const std::function<void(const DuplicateRun&)>& take) {
    if (spool_.size() == 0) return;
    const File& last = files.back();
    DuplicateRun run{};
    drain_sorted(spool_, {0, last.position + last.status.size}, [&](const DuplicateRun& match) {
        if (can_merge(run, match, files)) {
            run.length += match.length;
            return;
        }
        if (run.length > 0) take(run);
        run = match;
    });
    take(run);
}

void DuplicateRuns::drain_sorted(Spool<DuplicateRun>& spool, Range targets,
                                 const std::function<void(const DuplicateRun&)>& take) {
    if (spool.size() <= max_in_memory_) {
        std::vector<DuplicateRun> all;
        all.reserve(spool.size());
        spool.drain([&](auto block) { all.insert(all.end(), block.begin(), block.end()); });
        std::sort(all.begin(), all.end(),
                  [](const DuplicateRun& a, const DuplicateRun& b) { return a.target < b.target; });
        for (const DuplicateRun& match : all) take(match);
        return;
    }
    const std::uint64_t width = (targets.size() + fan_out - 1) / fan_out;
    std::vector parts(fan_out, Spool<DuplicateRun>(scratch_));
    spool.drain([&](auto block) {
        for (const DuplicateRun& match : block)
            parts[(match.target - targets.begin) / width].add(match);
    });
    for (Spool<DuplicateRun>& part : parts) {
        drain_sorted(part, {targets.begin, targets.begin + width}, take);
        targets.begin += width;
    }
}

}  // namespace fhash::dedup
