#include "repair/replacement.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tuple>

namespace fhash::repair {
namespace {

void expect_success(const std::string& path, const std::optional<Error>& error) {
    if (error && (error->code == ESTALE || error->code == ETXTBSY)) throw LeftAlone(path);
    if (error) throw Failure("cannot write " + path, *error);
}

PinnedEntry pin(const Location& location) {
    return PinnedEntry::of(location).or_fail(location.path);
}

/// The first name comes last. So until all are done, a later run finds that one still damaged and
/// the candidate beside it, and the names end up as one file.
void swap_names(GuardedFile& old, const std::vector<Location>& names, Candidate& candidate) {
    const DeferInterrupts until_all_are_swapped;
    const DirectoryEntry mended = old.entry().sibling(Candidate::name_for(old.entry().name));
    for (const Location& location : std::span(names).subspan(1)) {
        const PinnedEntry name = pin(location);
        const DirectoryEntry link = name.sibling(Candidate::name_for(name.name));
        const FolderTimeKeeper keeper(name.folder);
        remove_entry(link);
        expect_success(location.path, link_entry(mended, link));
        const auto error = old.replace(name, link);
        if (!error || old.check_is_at(name)) candidate.release_name();
        expect_success(location.path, error ? error : sync_folder(name.folder));
    }
    candidate.release_name();
    const auto error = old.replace(old.entry(), mended);
    if (error && names.size() > 1) std::ignore = link_entry(pin(names[1]), mended);
    expect_success(names.front().path, error ? error : sync_folder(mended.folder));
}

}  // namespace

bool drop_foreign_owner(Entry& recorded) {
    const gid_t group = recorded.gid.value_or(getegid());
    if (geteuid() == 0 || (recorded.uid.value_or(geteuid()) == geteuid() &&
                           (group == getegid() || group_member(group) != 0)))
        return false;
    recorded.uid.reset();
    recorded.gid.reset();
    if (recorded.mode && recorded.is_file()) *recorded.mode &= ~(S_ISUID | S_ISGID);
    return true;
}

KeptVersion replace(SalvageReader& damaged, const std::vector<Location>& names,
                    Candidate& candidate, const KeepRequest& keep) {
    const std::string& path = names.front().path;
    for (const Location& name : names) expect_success(name.path, obstacle_to_writing(name));
    GuardedFile old = GuardedFile::open(names.front()).or_fail(path);
    expect_success(path, old.take_lease());
    if (!old.opened().status.same_version(damaged.file().status)) throw LeftAlone(path);

    KeptVersion kept = keep_damaged_version(damaged, old, names, keep);
    damaged.close();
    try {
        swap_names(old, names, candidate);
    } catch (const Failure&) {
        // Else each refused run would leave one more.
        const auto now = old.entry().status();
        if (kept.is_new && now && now->id == old.opened().status.id) unlink(kept.path.c_str());
        throw;
    }
    return kept;
}

std::optional<Error> obstacle_to_writing(const Location& name) {
    const auto entry = PinnedEntry::of(name);
    if (!entry && entry.error().is_absence()) return std::nullopt;  // its folder is to come too
    return entry ? obstacle_to_replacing(*entry) : entry.error();
}

void make_folder_or_link(const Entry& recorded, const Location& name) {
    const PinnedEntry target = pin(name);
    const char* const own = target.name.c_str();
    expect_success(name.path, create_entry(target, recorded));
    const FileStatus made = target.status().or_fail(name.path);
    const uid_t uid = recorded.uid.value_or(made.uid);
    const gid_t gid = recorded.gid.value_or(made.gid);
    if ((uid != made.uid || gid != made.gid) &&
        retry([&] { return fchownat(target.folder, own, uid, gid, AT_SYMLINK_NOFOLLOW); }) != 0)
        throw Failure(name.path + ": cannot set its owner", Error::last());
    expect_success(name.path, sync_folder(target.folder));
}

void apply_folder_metadata(const Entry& recorded, const Location& name) {
    const Fd folder = Resolver().open(name, O_DIRECTORY).or_fail(name.path).fd;
    if (const auto error = apply_metadata(folder.get(), metadata_of(recorded), Fidelity::exact))
        throw Failure(name.path, *error);
    expect_success(name.path, sync_folder(folder.get()));
}

}  // namespace fhash::repair
