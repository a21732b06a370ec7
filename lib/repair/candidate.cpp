#include "repair/candidate.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <unistd.h>

#include <algorithm>
#include <future>

#include "base/path.hpp"
#include "fs/guarded_file.hpp"
#include "fs/inode_flags.hpp"
#include "fs/listing.hpp"
#include "pipeline/read_now.hpp"

namespace fhash::repair {

namespace {

bool is_beside_its_file(const DirectoryEntry& candidate) {
    const auto folder = Fd::open_at(candidate.folder, ".", O_RDONLY | O_DIRECTORY);
    const auto names = folder ? Listing::read(folder->get()) : folder.error();
    for (std::size_t i = 0; names && i < names->size(); ++i) {
        if (Candidate::name_for((*names)[i].text) == candidate.name) return true;
    }
    return false;
}

}  // namespace

std::string Candidate::name_for(std::string_view name) { return beside({std::string(name)}).path; }

// Anyone may have put it there, so it is never given an owner or a mode that it does not have.
std::optional<Candidate> Candidate::left_at(const Location& location, const Checksums& recorded,
                                            const Metadata& metadata, Executor& executor) {
    if (const auto status = Resolver().status(location); !status || status->type != FileType::file)
        return std::nullopt;
    auto guarded = GuardedFile::open(location);
    auto file = Resolver().open(location);
    if (!guarded || !file || guarded->take_lease()) return std::nullopt;
    const auto has = Metadata::of(*file);
    const FileStatus& status = file->status;
    if (!has || status.uid != metadata.uid.value_or(geteuid()) ||
        status.gid != metadata.gid.value_or(status.gid) ||
        status.mode != metadata.mode.value_or(status.mode) ||
        status.mtime != metadata.mtime.value_or(status.mtime) ||
        !std::ranges::includes(has->xattrs, metadata.xattrs))
        return std::nullopt;
    Candidate candidate(location, status.size, std::move(file->fd));
    if (!candidate.proves_to_be(recorded, executor)) return std::nullopt;
    return candidate;
}

Candidate::Candidate(Location location, std::uint64_t size, bool keeps_holes, std::uint32_t flags)
    : location_(std::move(location)), size_(size), keeps_holes_(keeps_holes) {
    Resolver resolver;
    const Resolver::At at = resolver.locate(location_).or_fail("cannot write " + location_.path);
    const DeferInterrupts until_registered;
    unlinkat(at.folder, at.name, 0);
    file_ = Fd::open_at(at.folder, at.name, O_RDWR | O_CREAT | O_EXCL, 0600)
                .or_fail("cannot write " + location_.path);
    name_ = std::make_unique<TemporaryName>(location_.path);
    // A file with one of these two is refused later, and could then not be removed.
    if (const auto error = add_inode_flags(fd(), flags & ~(FS_IMMUTABLE_FL | FS_APPEND_FL)))
        throw Failure(location_.path + ": cannot set its chattr flags", *error);
    check(attempt([&] { return ftruncate(fd(), static_cast<off_t>(size)); }));
}

void Candidate::check(const std::optional<Error>& error) const {
    if (error) throw Failure("cannot write " + location_.path, *error);
}

void Candidate::write(std::uint64_t offset, Bytes bytes) {
    const Range range{offset, offset + bytes.size()};
    const bool is_first = offset >= std::exchange(written_, std::max(written_, range.end));
    if (bytes.empty() || (is_first && keeps_holes_ && Window{range, bytes.data()}.is_zeros(range)))
        return;
    check(write_all_at(fd(), bytes, offset));
    // The disk then works while we do.
    constexpr std::uint64_t write_behind = 8 * mib;
    if (is_first && range.end % write_behind == 0)
        sync_file_range(fd(), static_cast<off_t>(range.end - write_behind), write_behind,
                        SYNC_FILE_RANGE_WRITE);
}

void Candidate::read(std::uint64_t offset, std::span<std::uint8_t> into) const {
    if (read_full_at(fd(), into, offset).or_fail(location_.path) != into.size())
        throw Failure(location_.path, Error::system(EIO));
}

bool Candidate::proves_to_be(const Checksums& recorded, Executor& executor) {
    // The hash runs while the disk catches up.
    auto synced = std::async(
        size_ < 16 * mib ? std::launch::deferred : std::launch::async | std::launch::deferred,
        [&] { return attempt([&] { return fsync(fd()); }); });
    const ReadResult result = read_expecting(executor, location_, recorded);
    check(synced.get());
    if (result.error) throw Failure(location_.path, *result.error);
    return result.checksums.match(recorded) && result.status &&
           result.status->id == status_of(fd()).or_fail(location_.path).id;
}

void Candidate::finish(const Metadata& metadata) {
    if (name_) check(apply_metadata(fd(), metadata, Fidelity::exact));
    check(attempt([&] { return fsync(fd()); }));
    check(file_.close());
}

void Candidate::publish_as(const Location& name) {
    const PinnedEntry target = PinnedEntry::of(name).or_fail(name.path);
    const DeferInterrupts until_in_place;
    auto error = publish_file(target.sibling(std::string(base_name(location_.path))), target);
    if (!error) release_name();
    if (!error) error = sync_folder(target.folder);
    if (error) throw Failure("cannot write " + name.path, *error);
}

void remove_leftovers(const std::set<std::string>& paths, const Notify& notify) {
    for (const std::string& path : paths) {
        auto file = GuardedFile::open({path, path.rfind('/') + 1});
        // Without the lease, another run is writing it.
        if (!file || !is_beside_its_file(file->entry()) || file->take_lease()) continue;
        const FolderTimeKeeper keeper(file->entry().folder);
        if (const auto error = remove_entry(file->entry()))
            notify(Severity::warning, "cannot remove " + path + ": " + error->message);
    }
}

}  // namespace fhash::repair
