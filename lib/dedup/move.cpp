#include "dedup/move.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.hpp"
#include "base/text.hpp"
#include "dedup/same_content.hpp"
#include "fs/guarded_file.hpp"
#include "fs/output.hpp"
#include "fs/page_cache.hpp"
#include "pipeline/file_reader.hpp"
#include "walk/places.hpp"

namespace fhash::dedup {
namespace {

std::optional<Error> mark_destination(int folder) {
    const std::string name(moved_copies_marker);
    if (status_at(folder, name.c_str(), false)) return std::nullopt;
    const auto marker = Fd::open_at(folder, name.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW, 0644);
    return marker ? sync_folder(folder) : marker.error();
}

/// Makes what is missing of `destination` and of `below` in it, and follows no link there. New
/// folders are private, since those that a file leaves may have been all that hid it.
Result<Fd> make_folders(const std::string& destination, std::string_view below) {
    constexpr int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW;
    const auto enter = [](int parent, const std::string& name) -> Result<Fd> {
        auto folder = Fd::open_at(parent, name.c_str(), flags);
        if (folder || folder.error().code != ENOENT) return folder;
        if (retry([&] { return mkdirat(parent, name.c_str(), 0700); }) != 0 && errno != EEXIST)
            return Error::last();
        if (auto error = sync_folder(parent)) return std::move(*error);
        return Fd::open_at(parent, name.c_str(), flags);
    };
    auto folder = Fd::open(destination, flags);
    if (!folder && folder.error().code == ENOENT) {
        folder = Fd::open(std::string(parent_path(destination)), flags);
        if (folder) folder = enter(folder->get(), std::string(base_name(destination)));
    }
    if (auto error = folder ? mark_destination(folder->get()) : std::nullopt) return *error;
    while (folder && !below.empty())
        folder = enter(folder->get(), std::string(take_until(below, "/")));
    return folder;
}

/// Holes stay holes.
std::optional<Error> copy_content(ReadContext& context, const OpenFile& from, int to) {
    FileReader reader(context);
    reader.start(from, 0);
    for (Range range; range.end < from.status.size;) {
        range = {range.end, std::min(range.end + 128 * kib, from.status.size)};
        const auto window = reader.window(range);
        if (!window) return window.error();
        if (window->data == nullptr) continue;
        if (auto error = write_all_at(to, window->bytes(), range.begin)) return error;
    }
    return attempt([&] { return ftruncate(to, static_cast<off_t>(from.status.size)); });
}

class Move {
public:
    Move(ReadContext& context, const GuardedFile& kept, const GuardedFile& moved, DirectoryEntry to,
         Location place)
        : context_(context),
          kept_(kept),
          moved_(moved),
          to_(std::move(to)),
          place_(std::move(place)) {}

    std::optional<Error> run() {
        auto error = take_away(to_, place_.path);
        if (!error || (error->code != EXDEV && error->code != EEXIST)) return error;
        const auto taken = to_.status();
        if (taken && !is_finished_copy(context_, moved_.opened(), place_))
            return Error::system(EEXIST);
        const bool is_linked_there = taken && taken->id == moved_.opened().status.id;
        if (!is_linked_there && !moved_.sees_all_writers()) {
            if (taken) return Error::system(EEXIST);
            return Error{0,
                         "fhash cannot tell whether a program is writing to it, so it can be moved "
                         "only within its file system"};
        }
        return taken ? remove_original() : copy_and_remove();
    }

private:
    /// Checks both files before the rename and after it, and undoes it if either has changed. So
    /// two runs that each take the other's kept copy cannot both succeed.
    std::optional<Error> take_away(const DirectoryEntry& place, const std::string& shown) {
        if (auto error = kept_.check_untouched()) return error;
        return moved_.move_to(place, shown, [&]() -> std::optional<Error> {
            // A name may come from a cache, and hide that the two were one behind a mount.
            const DirectoryEntry& kept = kept_.entry();
            const auto opened =
                Fd::open_at(kept.folder, kept.name.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
            if (!opened) return Error{0, "the copy that is to stay: " + opened.error().message};
            if (const auto arrived = to_.status(); !arrived) return arrived.error();
            return kept_.check_is_at(kept);
        });
    }

    std::optional<Error> write_checked_copy(Fd file, const DirectoryEntry& temporary) {
        if (auto error = copy_content(context_, moved_.opened(), file.get())) return error;
        // Opened while its mode still allows that.
        auto reading = Fd::open_at(temporary.folder, temporary.name.c_str(), O_RDONLY | O_NOFOLLOW);
        if (!reading) return reading.error();
        const auto metadata = Metadata::of(moved_.opened());
        if (!metadata) return metadata.error();
        if (auto error = apply_metadata(file.get(), *metadata, Fidelity::best_effort)) return error;
        if (auto error = attempt([&] { return fsync(file.get()); })) return error;
        if (auto error = file.close()) return error;

        const auto status = status_of(reading->get());
        if (!status) return status.error();
        const OpenFile copy{std::move(*reading), *status};
        context_.note_cache_use(bypass_cache(copy));
        auto error = compare_content(context_, moved_.opened(), copy);
        if (error && error->code == 0) return Error{0, "the copy differs when it is read back"};
        return error;
    }

    std::optional<Error> copy_and_remove() {
        const std::string temporary_path = temporary_path_for(place_.path);
        const DirectoryEntry temporary{to_.folder, std::string(base_name(temporary_path))};
        std::optional<TemporaryName> cleanup;
        Result<Fd> file = Error();
        {
            const DeferInterrupts until_registered;
            file =
                Fd::open_at(to_.folder, temporary.name.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
            if (!file) return file.error();
            cleanup.emplace(temporary_path);
        }
        if (auto error = write_checked_copy(std::move(*file), temporary)) return error;

        const DeferInterrupts until_moved;
        if (auto error = publish_file(temporary, to_)) return error;
        cleanup->keep();
        auto error = remove_original();
        // Our copy may be the last one with these bytes, unless the original is untouched.
        if (error && (moved_.check_is_at(moved_.entry()) || remove_entry(to_)))
            error->message += "; a copy is left as " + place_.path;
        return error;
    }

    std::optional<Error> remove_original() {
        const DeferInterrupts until_removed;
        // Under a name that no writer knows, the last check still holds when the file is removed.
        const DirectoryEntry hidden =
            moved_.entry().sibling(temporary_path_for(moved_.entry().name));
        if (auto error = sync_folder(to_.folder)) return error;
        if (auto error = take_away(hidden, "beside it as " + hidden.name)) return error;
        if (const auto left = remove_entry(hidden))
            return Error{0, left->message + "; " + hidden.name + " is left beside it"};
        return std::nullopt;
    }

    ReadContext& context_;
    const GuardedFile& kept_;
    const GuardedFile& moved_;
    DirectoryEntry to_;
    Location place_;
};

}  // namespace

std::string real_destination(const std::string& folder) {
    const auto status = status_of(folder);
    if (!status && status.error().code == ENOENT) return real_folder_path(folder).or_fail(folder);
    if (!status) throw Failure(folder, status.error());
    if (status->type != FileType::dir) throw Failure(folder, Error::system(ENOTDIR));
    return real_path(folder).or_fail(folder);
}

Location place_below(const std::string& destination, const std::string& path) {
    std::string normal = normal_path(path);
    if (is_within(normal, ".."))
        normal = normal_path(join_path(real_path(".").or_fail("the current folder"), normal));
    return Location::below(destination,
                           normal.substr(std::min(normal.find_first_not_of('/'), normal.size())));
}

bool is_finished_copy(ReadContext& context, const OpenFile& file, const Location& place) {
    const auto copy = Resolver().open(place);
    constexpr std::int64_t coarsest_mtime = 2;  // seconds, on FAT
    if (!copy || copy->status.type != FileType::file ||
        std::abs(copy->status.mtime.seconds - file.status.mtime.seconds) > coarsest_mtime)
        return false;
    const auto ours = read_xattrs(file.fd.get());
    const auto theirs = read_xattrs(copy->fd.get());
    return ours && theirs && !compare_content(context, file, *copy) &&
           std::all_of(ours->begin(), ours->end(), [&](const auto& xattr) {
               return !xattr.first.starts_with("user.") || std::ranges::count(*theirs, xattr) > 0;
           });
}

std::optional<Error> move_copy(ReadContext& context, const File& source, const File& target,
                               const Location& name, const std::string& destination) {
    if (is_followed_link(name)) return Error{0, "it is a symbolic link"};
    auto kept = GuardedFile::open(source.location);
    if (!kept) return Error{0, source.path() + ": " + kept.error().message};
    auto moved = GuardedFile::open(name);
    if (!moved) return moved.error();
    if (!is_unwritten(kept->opened().status, source)) return changed_since_read(source);
    if (!is_unwritten(moved->opened().status, target)) return changed_since_read(target);

    if (auto error = kept->take_lease()) return error;
    if (auto error = moved->take_lease()) return error;
    context.note_cache_use(bypass_cache(kept->opened()));
    if (auto error = compare_content(context, kept->opened(), moved->opened())) return error;

    const Location place = place_below(destination, name.path);
    const std::string_view below = std::string_view(place.path).substr(place.followed);
    const auto folder = make_folders(destination, below.substr(0, below.rfind('/') + 1));
    if (!folder)
        return Error{0, std::string(parent_path(place.path)) + ": " + folder.error().message};
    const DirectoryEntry to{folder->get(), std::string(base_name(below))};
    auto error = Move(context, *kept, *moved, to, place).run();
    if (error && error->code == EEXIST) return Error{0, place.path + " exists already"};
    return error;
}

}  // namespace fhash::dedup
