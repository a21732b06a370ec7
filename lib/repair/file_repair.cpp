#include "repair/file_repair.hpp"

#include <set>

#include "base/path.hpp"
#include "base/text.hpp"
#include "compare/mtimes.hpp"
#include "fs/inode_flags.hpp"
#include "fs/output.hpp"
#include "pipeline/read_now.hpp"
#include "repair/from_copies.hpp"
#include "repair/replacement.hpp"

namespace fhash {
namespace {

std::set<std::uint64_t> possible_sizes(const FileRepair& job) {
    if (job.recorded.size) return {*job.recorded.size};
    std::set<std::uint64_t> sizes;
    if (job.found != nullptr && job.found->size) sizes.insert(*job.found->size);
    for (const Location& copy : job.copies) {
        if (const auto status = Resolver().status(copy)) sizes.insert(status->size);
    }
    return sizes;
}

/// A mended file is as it is now, but for the damage. A restored one is as it was recorded.
Metadata metadata_for(const OpenFile& file, const FileRepair& job) {
    const Entry& recorded = job.recorded;
    Metadata model = Metadata::of(file).or_fail(job.names.front().path);
    if (recorded.mtime && !is_same_moment(*recorded.mtime, file.status.mtime))
        model.mtime = recorded.mtime;
    if (job.undone.mode || job.undone.uid || job.undone.gid) model.mode = recorded.mode;
    if (job.undone.uid) model.uid = recorded.uid;
    if (job.undone.gid) model.gid = recorded.gid;
    if (job.undone.xattrs) model.xattrs = recorded.xattrs;
    return model;
}

bool is_as_judged(ReadContext& context, const FileStatus& now, const FileRepair& job) {
    const Entry& found = *job.found;
    if (now.type != FileType::file || now.size != found.size || now.mtime != found.mtime)
        return false;
    if (now.ctime == found.ctime) return true;
    // The repair of another of its hard links renews the ctime, and so does SMB when it swaps a
    // cached one for the server's.
    if (found.checksums.empty()) return found.links > 1;
    const ReadRequest again{.location = job.names.front(),
                            .algorithms = found.checksums.algorithms()};
    return read_now(context, again).checksums.match(found.checksums);
}

repair::KeepRequest keep_request(const FileRepair& job) {
    const Entry& found = *job.found;
    const std::string below =
        job.keep_as.ends_with('/' + found.path) ? found.path : std::string(base_name(job.keep_as));
    return {
        job.keep_as.substr(0, job.keep_as.size() - below.size()), below,
        job.recorded.mtime && found.mtime && !is_same_moment(*job.recorded.mtime, *found.mtime)};
}

void swap_in(const Notify& notify, const FileRepair& job, SalvageReader& damaged,
             repair::Candidate& candidate) {
    const std::string& path = job.names.front().path;
    const repair::KeptVersion kept =
        repair::replace(damaged, job.names, candidate, keep_request(job));
    notify(Severity::detail, path + ": the damaged version is now " + kept.path);
    if (job.on_kept) job.on_kept(kept.path);
    const std::size_t known = job.names.size() + (kept.is_new ? 0 : 1);
    if (const std::size_t links = damaged.file().status.links; links > known)
        notify(Severity::warning, path + ": the damaged version keeps " +
                                      counted(links - known, "hard link") +
                                      " outside the tree, or not recorded with this content");
}

/// Leaves the recorded content in `candidate` if the damage is repairable.
Damage build_candidate(Executor& executor, FileRepair& job, SalvageReader* damaged,
                       const Location& place, std::uint32_t flags,
                       std::optional<repair::Candidate>& candidate) {
    const bool keeps_holes =
        damaged == nullptr || damaged->file().status.allocated < damaged->file().status.size;
    repair::Sources sources{damaged, job.copies, std::move(job.parity)};
    Damage damage;
    for (const std::uint64_t size : possible_sizes(job)) {
        if (size > 0 && !sources.parity && sources.copies.empty() &&
            (damaged == nullptr || damaged->file().status.size <= size))
            continue;
        damage = repair::rebuild(executor, sources, job.recorded.checksums,
                                 candidate.emplace(place, size, keeps_holes, flags));
        if (damage.is_repairable) break;
    }
    return damage;
}

}  // namespace

Damage repair_file(Executor& executor, FileRepair job, bool dry_run) {
    ReadContext& context = executor.context();
    for (Location& name : job.names) name = without_last_link(name).or_fail(name.path);
    const Location& place = job.names.front();
    std::unique_ptr<SalvageReader> damaged;
    std::optional<PinnedEntry> pinned;
    std::optional<FolderTimeKeeper> folder_time;
    if (job.found != nullptr) {
        pinned = PinnedEntry::of(place).or_fail(place.path);
        pinned->status().or_fail(place.path);  // refreshes a cached one
        damaged =
            std::make_unique<SalvageReader>(context, Resolver().open(place).or_fail(place.path));
        if (!is_as_judged(context, damaged->file().status, job))
            throw repair::LeftAlone(place.path);
        if (!dry_run) folder_time.emplace(pinned->folder);
    }
    const Metadata metadata =
        damaged ? metadata_for(damaged->file(), job) : metadata_of(job.recorded);

    const Location beside = repair::Candidate::beside(place);
    auto candidate = repair::Candidate::left_at(beside, job.recorded.checksums, metadata, executor);
    Damage damage{.is_repairable = true};
    if (!candidate) {
        const Location scratch{temporary_path_for(join_path(scratch_folder(), "repair"))};
        const std::uint32_t flags =
            damaged && !dry_run ? read_inode_flags(damaged->file().fd.get()).or_fail(place.path)
                                : 0;
        damage = build_candidate(executor, job, damaged.get(), dry_run ? scratch : beside, flags,
                                 candidate);
    } else if (damaged) {
        damage.ranges = repair::differing_sectors(*damaged, *candidate);
    }
    if (!candidate || !damage.is_repairable) return damage;
    if (job.approve) job.approve(candidate->location().path);

    if (dry_run) {
        const auto error = repair::obstacle_to_writing(place);
        if (error && error->code != EROFS) throw Failure("cannot write " + place.path, *error);
        // Only a warning: a failing disk is best examined while it is mounted read-only.
        if (error)
            context.notify()(Severity::warning,
                             place.path + ": could not be replaced now: " + error->message);
        return damage;
    }
    candidate->finish(metadata);
    damaged ? swap_in(context.notify(), job, *damaged, *candidate) : candidate->publish_as(place);
    return damage;
}

}  // namespace fhash
