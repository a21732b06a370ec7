#include "repair/file_repair.hpp"

#include <set>

#include "base/path.hpp"
#include "base/text.hpp"
#include "compare/mtimes.hpp"
#include "fs/output.hpp"
#include "fs/swap.hpp"
#include "repair/replacement.hpp"

namespace fhash {
namespace {

/// A link that the manifest follows stays; what it leads to is replaced.
Location own_place(const Location& location) {
    return location.follows_last() && status_of(location.path)
               ? Location::below("/", real_path(location.path).or_fail(location.path).substr(1))
               : location;
}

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
Entry model_for(const OpenFile& file, const FileRepair& job, const std::string& path) {
    const Entry& recorded = job.recorded;
    Entry model{.xattrs = read_xattrs(file.fd.get()).or_fail(path)};
    model.set_status(file.status);
    if (recorded.mtime && !is_same_moment(*recorded.mtime, file.status.mtime))
        model.mtime = recorded.mtime;
    if (job.undone.mode || job.undone.uid || job.undone.gid) model.mode = recorded.mode;
    if (job.undone.uid) model.uid = recorded.uid;
    if (job.undone.gid) model.gid = recorded.gid;
    if (job.undone.xattrs) model.xattrs = recorded.xattrs;
    return model;
}

std::size_t other_links(const OpenFile& replaced, const std::string& kept) {
    const auto now = status_of(replaced.fd.get());
    const auto copy = status_of(kept);
    return now && copy && now->links > 0 ? now->links - (copy->id == now->id ? 1 : 0) : 0;
}

}  // namespace

Damage repair_file(Executor& executor, FileRepair job, bool dry_run) {
    ReadContext& context = executor.context();
    for (Location& name : job.names) name = own_place(name);
    const Location& place = job.names.front();
    std::unique_ptr<SalvageReader> damaged;
    if (job.found != nullptr) {
        damaged =
            std::make_unique<SalvageReader>(context, Resolver().open(place).or_fail(place.path));
        const FileStatus& now = damaged->file().status;
        if (now.type != FileType::file || now.size != job.found->size ||
            now.mtime != job.found->mtime || now.ctime != job.found->ctime)
            throw repair::LeftAlone(place.path);
    }
    Resolver resolver;
    std::optional<FolderTimeKeeper> folder_time;
    if (damaged && !dry_run) folder_time.emplace(resolver.locate(place).or_fail(place.path).folder);
    const bool keeps_holes =
        !damaged || damaged->file().status.allocated < damaged->file().status.size;
    repair::Sources sources{damaged.get(), job.copies, std::move(job.parity)};
    Damage damage;
    for (const std::uint64_t size : possible_sizes(job)) {
        if (size > 0 && !sources.parity && sources.copies.empty() &&
            !(damaged && damaged->file().status.size > size))
            continue;
        repair::Candidate candidate(
            dry_run ? Location{temporary_path_for(join_path(scratch_folder(), "repair"))}
                    : repair::Candidate::beside(place),
            size, keeps_holes);
        damage = repair::rebuild(executor, sources, job.recorded.checksums, candidate);
        if (!damage.is_repairable) continue;
        if (job.approve) job.approve(candidate.location().path);
        if (dry_run) {
            // Only a warning: a failing disk is best examined while it is mounted read-only.
            if (const auto error = repair::obstacle_to_writing(place))
                context.notify()(Severity::warning,
                                 place.path + ": could not be replaced now: " + error->message);
            break;
        }
        repair::dress(candidate,
                      damaged ? model_for(damaged->file(), job, place.path) : job.recorded);
        if (!damaged) {
            repair::put_in_place(candidate, place);
            break;
        }
        const std::string kept = repair::replace(*damaged, job.names, candidate, job.keep_as);
        context.notify()(Severity::detail, place.path + ": the damaged version is now " + kept);
        if (const std::size_t links = other_links(damaged->file(), kept); links > 0)
            context.notify()(Severity::warning,
                             place.path + ": the damaged version keeps " +
                                 counted(links, "hard link") +
                                 " outside the tree, or not recorded with this content");
        break;
    }
    return damage;
}

}  // namespace fhash
