#include "dedup/dedup.hpp"

#include "base/units.hpp"
#include "fs/host.hpp"

namespace fhash::dedup {
namespace {

void check(const Request& request) {
    if (!request.apply || request.chunkings.empty()) return;
    if (request.apply->method == Method::hardlink)
        throw Failure("--apply hardlink takes whole files, so it does not go with --chunk");
    const Chunking& chunking = request.chunkings.front();
    if (request.chunkings.size() > 1 || chunking.content_defined || chunking.size % (4 * kib) != 0)
        throw Failure("--apply reflink needs one fixed --chunk size that is a multiple of 4K");
}

std::vector<ChunkTotals> dedup_chunks(Inventory& inventory, const Request& request,
                                      std::optional<Reclaimer>& reclaimer) {
    const std::uint64_t memory = request.memory ? *request.memory : usable_memory() / 4;
    const std::uint64_t for_spools = memory / 3;
    const std::uint64_t for_tables = memory - for_spools;
    Scratch scratch(for_spools);
    DuplicateRuns matches(scratch, for_tables);  // they are sorted once the tables have gone
    auto totals = scan_chunks(inventory, request.chunkings, scratch, for_tables,
                              reclaimer ? &matches : nullptr);
    if (reclaimer)
        matches.drain_runs(inventory, [&](const DuplicateRun& run) { reclaimer->share(run); });
    if (scratch.bytes_written() > 0) {
        inventory.context().notify()(
            Severity::detail,
            "the index spilled " + format_size(scratch.bytes_written()) + " to a temporary file");
    }
    return totals;
}

}  // namespace

Report run(ReadContext& context, const Request& request,
           std::atomic<std::uint64_t>& bytes_to_read) {
    check(request);
    Inventory inventory(context, request.selection);
    std::optional<Reclaimer> reclaimer;
    if (request.apply) reclaimer.emplace(inventory, *request.apply);

    Report report;
    if (request.chunkings.empty()) {
        report.groups = find_equal_files(inventory, bytes_to_read);
    } else {
        std::uint64_t stored = 0;
        for (const File& file : inventory.files())
            stored += std::min(file.status.size, file.status.allocated);
        bytes_to_read = stored;
        report.chunkings = dedup_chunks(inventory, request, reclaimer);
    }
    report.file_count = inventory.count();
    report.bytes = inventory.bytes();

    if (reclaimer) {
        for (const Group& group : report.groups) reclaimer->reclaim(group);
        report.applied = reclaimer->finish();
    }
    report.files = std::move(inventory.files());
    return report;
}

}  // namespace fhash::dedup
