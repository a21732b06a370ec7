#include "dedup/dedup.hpp"

#include "base/units.hpp"
#include "dedup/apply.hpp"
#include "dedup/facts.hpp"
#include "fs/host.hpp"

namespace fhash::dedup {
namespace {

void check(const Request& request) {
    if (!request.apply || request.chunkings.empty()) return;
    if (request.apply->method == Method::hardlink)
        throw Failure("--apply hardlink works on whole files and cannot be used with --chunk");
    const Chunking& chunking = request.chunkings.front();
    if (request.chunkings.size() > 1 || chunking.content_defined || chunking.size % (4 * kib) != 0)
        throw Failure("--apply reflink needs one fixed --chunk size that is a multiple of 4K");
}

Outcome execute(Plan plan, Inventory& inventory, bool dry_run) {
    for (const std::string& error : plan.errors)
        inventory.context().notify()(Severity::error, error);
    std::optional<std::uint64_t> freed_bytes;
    if (!dry_run) freed_bytes = apply_plan(plan, inventory);
    return {plan.method, std::move(plan.actions), freed_bytes};
}

Plan plan_groups(Inventory& inventory, std::span<const Group> groups, const PlanOptions& options,
                 Scratch& scratch) {
    Planner planner(inventory.files(), options, scratch);
    if (options.method == Method::reflink) {
        const VolumeMap volumes = gather_volumes(inventory, groups);
        for (const Group& group : groups) planner.add_reflinks(group, volumes);
    } else {
        Resolver resolver;
        for (const Group& group : groups)
            planner.add_hard_links(gather_link_facts(inventory, resolver, group));
    }
    return std::move(planner).finish();
}

Plan plan_runs(Inventory& inventory, DuplicateRuns& runs, const PlanOptions& options,
               Scratch& scratch) {
    Planner planner(inventory.files(), options, scratch);
    const VolumeMap volumes = gather_volumes(inventory);
    runs.drain_runs(inventory.files(),
                    [&](const DuplicateRun& run) { planner.add_reflink(run, volumes); });
    return std::move(planner).finish();
}

Report dedup_whole_files(Inventory& inventory, const Request& request,
                         std::atomic<std::uint64_t>& bytes_to_read) {
    Report report{.groups = find_equal_files(inventory, bytes_to_read)};
    report.file_count = inventory.count();
    report.bytes = inventory.bytes();
    if (request.apply) {
        Scratch in_memory(UINT64_MAX);  // at most one step for each file, so no need to spill
        report.outcome = execute(plan_groups(inventory, report.groups, *request.apply, in_memory),
                                 inventory, request.dry_run);
    }
    return report;
}

Report dedup_chunks(Inventory& inventory, const Request& request,
                    std::atomic<std::uint64_t>& bytes_to_read) {
    bytes_to_read = inventory.bytes();

    const std::uint64_t memory = request.memory ? *request.memory : usable_memory() / 4;
    const std::uint64_t for_spools = memory / 3;
    const std::uint64_t for_tables = memory - for_spools;
    Scratch scratch(for_spools);
    DuplicateRuns runs(scratch, for_tables);  // sorting starts after the hash tables are freed
    Report report{.chunkings = scan_chunks(inventory, request.chunkings, scratch, for_tables,
                                           request.apply ? &runs : nullptr)};
    report.file_count = inventory.count();
    report.bytes = inventory.bytes();
    if (request.apply) {
        report.outcome = execute(plan_runs(inventory, runs, *request.apply, scratch), inventory,
                                 request.dry_run);
    }
    if (scratch.bytes_written() > 0) {
        inventory.context().notify()(
            Severity::detail,
            "the index spilled " + format_size(scratch.bytes_written()) + " to a temporary file");
    }
    return report;
}

}  // namespace

Report run(Executor& executor, const Request& request, std::atomic<std::uint64_t>& bytes_to_read) {
    check(request);
    Inventory inventory(executor, request.selection);
    if (request.apply && inventory.has_misread_excludes())
        throw Failure("nothing was changed, as an --exclude pattern missed what it names");
    Report report = request.chunkings.empty() ? dedup_whole_files(inventory, request, bytes_to_read)
                                              : dedup_chunks(inventory, request, bytes_to_read);
    report.files = std::move(inventory.files());
    return report;
}

}  // namespace fhash::dedup
