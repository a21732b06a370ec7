#include "dedup/dedup.hpp"

#include <unistd.h>

#include "base/path.hpp"
#include "base/units.hpp"
#include "dedup/apply.hpp"
#include "dedup/facts.hpp"
#include "dedup/keep_rules.hpp"
#include "dedup/leftovers.hpp"
#include "dedup/move.hpp"
#include "dedup/move_plan.hpp"
#include "dedup/plan_file.hpp"
#include "dedup/separation.hpp"
#include "dedup/whole_files.hpp"
#include "fs/host.hpp"

namespace fhash::dedup {
namespace {

void check(const Request& request) {
    if (!request.save_plan.empty()) expect_room_for_plan(request.save_plan);
    if (request.apply && request.selection.is_offline)
        throw Failure(
            "--apply needs the folders as operands; manifests alone can only be reported");
    if (request.selection.is_offline && !request.selection.walk.excluded_paths.empty())
        throw Failure(
            "--exclude-path needs the folders as operands; with manifests alone, use --exclude");
    if (request.chunkings.empty()) return;
    if (request.folders || !request.selection.manifests.empty()) {
        throw Failure(std::string(request.folders ? "--folders" : "--manifest") +
                      " works on whole files and cannot be used with --chunk");
    }
    if (!request.apply) return;
    if (request.apply->method != Method::reflink) {
        throw Failure("--apply " + std::string(name_of(request.apply->method)) +
                      " works on whole files and cannot be used with --chunk");
    }
    const Chunking& chunking = request.chunkings.front();
    if (request.chunkings.size() > 1 || chunking.content_defined || chunking.size % (4 * kib) != 0)
        throw Failure("--apply reflink needs one fixed --chunk size that is a multiple of 4K");
}

/// The walk tries patterns only below an operand. A folder that the user has typed is meant.
void apply_excludes_to_operands(FileSet& selection) {
    if (selection.walk.excludes.empty()) return;
    selection.walk.excludes = with_exact_names(selection.walk.excludes);
    const GlobList excludes(selection.walk.excludes);
    const std::vector<std::string> operands = std::exchange(selection.operands, {});
    const std::size_t typed = operands.size() - std::exchange(selection.listed_operands, 0);
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const auto status = status_of(operands[i]);
        const bool is_folder = status && status->type == FileType::dir;
        if ((i >= typed || !is_folder) && excludes_named_path(excludes, operands[i], is_folder))
            continue;
        selection.operands.push_back(operands[i]);
        selection.listed_operands += i >= typed ? 1 : 0;
    }
}

void leave_out_what_is_written(Request& request) {
    FileSet& selection = request.selection;
    selection.is_for_apply = request.apply.has_value();
    selection.own_files = {request.cache, request.save_plan};
    if (!request.apply || request.apply->method != Method::move) return;
    std::string& destination = request.apply->destination;
    selection.own_folder = destination = real_destination(destination);
    for (const std::string& operand : selection.operands) {
        const auto real = real_path(operand);
        if (real && is_within(*real, destination))
            throw Failure("the operand " + operand + " lies in the folder of --to");
    }
}

Outcome execute(Plan plan, Inventory& inventory, bool dry_run) {
    for (const std::string& error : plan.errors)
        inventory.context().notify()(Severity::error, error);
    std::optional<std::uint64_t> freed_bytes;
    if (!dry_run) freed_bytes = apply_plan(plan, inventory);
    return {std::move(plan.options), std::move(plan.actions), freed_bytes};
}

bool clean_up(Inventory& inventory, std::span<const Location> folders, const PlanOptions& options) {
    std::set<std::string_view> seen;
    bool has_removed = false;
    for (const Location& folder : folders) {
        if (seen.insert(folder.path).second)
            has_removed |= remove_leftovers(inventory.context(), folder, options.destination);
    }
    return has_removed;
}

std::uint64_t default_memory() { return usable_memory() / 4; }

class Run {
public:
    Run(Executor& executor, const Request& request)
        : request_(request),
          notify_(executor.context().notify()),
          memory_(request.memory ? *request.memory : default_memory()),
          cache_(request.cache, notify_),
          inventory_(executor, request.selection, memory_) {
        if (request.apply && inventory_.has_misread_excludes())
            throw Failure("nothing was changed, as an --exclude pattern matched nothing; check it");
        if (!request.save_plan.empty()) plan_output_.emplace(request.save_plan);
    }

    /// If it removes any, link counts and ctimes have changed, and this run cannot go on.
    bool remove_leftovers() {
        return request_.apply && !request_.dry_run && !plan_output_ &&
               clean_up(inventory_, inventory_.folders_with_leftovers(), *request_.apply);
    }

    Report report() && {
        if (request_.chunkings.empty()) {
            dedup_whole_files();
        } else {
            inventory_.context().begin_phase("comparing", inventory_.bytes());
            dedup_chunks();
        }
        explain_estimate();
        report_.files = std::move(inventory_.files());
        return std::move(report_);
    }

private:
    void end_search() {
        cache_.commit();
        report_.file_count = inventory_.count();
        report_.bytes = inventory_.bytes();
    }

    void conclude(Plan plan) {
        if (plan_output_) write_plan(plan, inventory_.files(), *plan_output_);
        report_.outcome = execute(std::move(plan), inventory_, request_.dry_run || plan_output_);
    }

    void dedup_whole_files() {
        report_.groups = std::make_unique<Groups>(memory_ / 4);
        Groups& groups = *report_.groups;
        find_equal_files(inventory_, cache_, memory_ / 4 * 3, groups);
        end_search();
        report_.reclaimable_bytes = groups.totals().reclaimable_bytes;
        if (request_.folders) {
            report_.folders = find_equal_folders(inventory_, request_.selection, groups);
        } else if (!request_.apply) {
            GroupSeparation separation(inventory_, Severity::warning);
            groups.for_each([&](const Group& group) { separation.separate_files(group); });
        }
        if (!request_.apply) return;

        Scratch scratch(memory_ / 4);
        Planner planner(inventory_.files(), *request_.apply, scratch);
        if (request_.apply->method == Method::move) {
            const std::uint64_t left =
                plan_moves(inventory_, groups, request_.apply->destination, planner);
            report_.reclaimable_bytes -= std::min(left, report_.reclaimable_bytes);
        } else if (request_.apply->method == Method::hardlink) {
            groups.for_each([&](const Group& group) { plan_hard_links(planner, group); });
        } else {
            groups.for_each([&](const Group& group) { plan_reflinks(planner, group); });
        }
        conclude(std::move(planner).finish());
    }

    void plan_reflinks(Planner& planner, const Group& group) {
        for (const Copy& copy : group.copies)
            add_volume(volumes_, inventory_, resolver_, inventory_.files()[copy.file]);
        planner.add_reflinks(group, volumes_);
    }

    void plan_hard_links(Planner& planner, const Group& group) {
        const std::set<std::size_t> linked =
            planner.add_hard_links(gather_link_facts(inventory_, resolver_, group));
        if (linked.size() + 1 == group.copies.size()) return;
        std::uint64_t freed = 0;
        for (const Copy& copy : group.copies)
            freed += linked.contains(copy.file) ? copy.footprint.own : 0;
        report_.reclaimable_bytes -=
            group.reclaimable_bytes - std::min(group.reclaimable_bytes, freed);
    }

    void dedup_chunks() {
        const std::uint64_t for_spools = memory_ / 4;
        const std::uint64_t for_tables = memory_ / 2;  // the last quarter is the list of files'
        Scratch scratch(for_spools);
        DuplicateRuns runs(scratch, for_tables / 4);
        report_.chunkings = scan_chunks(inventory_, cache_, request_.chunkings, scratch, for_tables,
                                        request_.apply ? &runs : nullptr);
        end_search();
        report_.reclaimable_bytes = report_.chunkings.front().reclaimable_bytes;
        if (request_.apply) {
            const FileList& files = inventory_.files();
            Planner planner(files, *request_.apply, scratch);
            for (std::size_t file = 0; file < files.size(); ++file) {
                if (!files.has_failed(file))
                    add_volume(volumes_, inventory_, resolver_, files[file]);
            }
            runs.drain_runs(files,
                            [&](const DuplicateRun& run) { planner.add_reflink(run, volumes_); });
            conclude(std::move(planner).finish());
        }
        if (scratch.bytes_written() > 0) {
            notify_(Severity::detail, "the index spilled " + format_size(scratch.bytes_written()) +
                                          " to a temporary file");
        }
    }

    void explain_estimate() const {
        if (report_.reclaimable_bytes == 0) return;
        if (inventory_.has_compressed_data) {
            return notify_(Severity::note,
                           "some of the data is compressed, and frees less than its length");
        }
        const std::optional<Outcome>& outcome = report_.outcome;
        if (!outcome || !outcome->freed_bytes || outcome->options.method == Method::move) return;
        std::uint64_t done = 0;
        for (const Action& action : outcome->actions)
            done += action.status == Action::Status::done ? action.bytes : 0;
        const std::uint64_t expected = std::min(done, report_.reclaimable_bytes);
        if (*outcome->freed_bytes + mib > expected / 10 * 9) return;
        notify_(Severity::note,
                "less was freed than estimated: sharing takes metadata, btrfs frees an extent only "
                "when none of it is in use, and others may have written meanwhile");
    }

    const Request& request_;
    const Notify& notify_;
    std::uint64_t memory_;
    Cache cache_;
    Inventory inventory_;
    std::optional<Output> plan_output_;
    Resolver resolver_;
    VolumeMap volumes_;
    Report report_;
};

}  // namespace

std::map<std::string_view, Outcome::Skipped> Outcome::skipped() const {
    std::map<std::string_view, Skipped> by_reason;
    for (const Action& action : actions) {
        if (action.status != Action::Status::skipped) continue;
        ++by_reason[action.reason].files;
        by_reason[action.reason].bytes += action.bytes;
    }
    return by_reason;
}

Report run(Executor& executor, Request request) {
    check(request);
    apply_excludes_to_operands(request.selection);
    leave_out_what_is_written(request);
    if (Run first(executor, request); !first.remove_leftovers()) return std::move(first).report();
    return Run(executor, request).report();
}

Report run_saved_plan(Executor& executor, const std::string& path, bool dry_run,
                      bool assume_separate) {
    const SavedPlan saved = SavedPlan::read(path);
    if (!saved.lines.empty() && chdir(saved.folder.c_str()) != 0)
        throw Failure("the plan's folder " + saved.folder, Error::last());
    Inventory inventory(executor, FileList(default_memory() / 2), assume_separate);
    if (!dry_run) clean_up(inventory, saved.folders(), saved.options);
    Scratch scratch(default_memory() / 2);
    Planner planner(inventory.files(), saved.options, scratch);
    replan(saved, inventory, planner);
    Outcome outcome = execute(std::move(planner).finish(), inventory, dry_run);
    return {.files = std::move(inventory.files()), .outcome = std::move(outcome)};
}

}  // namespace fhash::dedup
