#include "dedup/move.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.hpp"
#include "base/text.hpp"
#include "dedup/same_content.hpp"
#include "fs/guarded_file.hpp"
#include "fs/output.hpp"
#include "manifest/header.hpp"
#include "pipeline/file_reader.hpp"

namespace fhash::dedup {
namespace {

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
         std::string to_path)
        : context_(context),
          kept_(kept),
          moved_(moved),
          to_(std::move(to)),
          to_path_(std::move(to_path)) {}

    std::optional<Error> run() {
        auto error = take_away(to_, to_path_);
        return error && error->code == EXDEV ? copy_and_remove() : error;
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
        posix_fadvise(reading->get(), 0, 0, POSIX_FADV_DONTNEED);  // so that the disk is read
        auto error = compare_content(context_, moved_.opened(), {std::move(*reading), *status});
        if (error && error->code == 0) return Error{0, "the copy differs when it is read back"};
        return error;
    }

    std::optional<Error> copy_and_remove() {
        if (!moved_.sees_all_writers()) {
            return Error{0,
                         "a program writing to it could not be detected, so it can be moved "
                         "only within its file system"};
        }
        const std::string temporary_path = temporary_path_for(to_path_);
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
        // Under a name that no writer knows, the last check still holds when the file is removed.
        const DirectoryEntry hidden =
            moved_.entry().sibling(temporary_path_for(moved_.entry().name));
        auto error = sync_folder(to_.folder);
        if (!error) error = take_away(hidden, "beside it as " + hidden.name);
        if (error) {
            // Our copy may be the last one with these bytes, unless the original is untouched.
            if (!moved_.check_is_at(moved_.entry()) && !remove_entry(to_)) return error;
            return Error{error->code, error->message + "; a copy is left as " + to_path_};
        }
        if (const auto left = remove_entry(hidden))
            return Error{0, left->message + "; " + hidden.name + " is left beside it"};
        return std::nullopt;
    }

    ReadContext& context_;
    const GuardedFile& kept_;
    const GuardedFile& moved_;
    DirectoryEntry to_;
    std::string to_path_;
};

}  // namespace

std::string real_destination(const std::string& folder) {
    const auto status = status_of(folder);
    if (!status && status.error().code == ENOENT) return real_folder_path(folder).or_fail(folder);
    if (!status) throw Failure(folder, status.error());
    if (status->type != FileType::dir) throw Failure(folder, Error::system(ENOTDIR));
    return real_path(folder).or_fail(folder);
}

bool is_disposable(std::string_view real, std::string_view destination) {
    return is_within(real, destination) || is_kept_by_repair(real) ||
           is_temporary_name(base_name(real));
}

std::string path_below_destination(const std::string& path) {
    std::string normal = normal_path(path);
    if (normal.starts_with("../"))
        normal = normal_path(join_path(real_path(".").or_fail("the current folder"), normal));
    return normal.substr(std::min(normal.find_first_not_of('/'), normal.size()));
}

std::optional<Error> move_copy(ReadContext& context, const File& source, const File& target,
                               const Location& name, const std::string& destination) {
    if (is_followed_link(name)) return Error{0, "it is a symbolic link"};
    auto kept = GuardedFile::open(source.location);
    if (!kept) return Error{0, source.path() + ": " + kept.error().message};
    auto moved = GuardedFile::open(name);
    if (!moved) return moved.error();
    if (kept->opened().status.id == moved->opened().status.id) return Error{0, "they are one file"};
    if (!is_unwritten(kept->opened().status, source)) return changed_since_read(source);
    if (!is_unwritten(moved->opened().status, target)) return changed_since_read(target);

    if (auto error = kept->take_lease()) return error;
    if (auto error = moved->take_lease()) return error;
    if (auto error = compare_content(context, kept->opened(), moved->opened())) return error;

    const std::string below = path_below_destination(name.path);
    const std::string to_path = join_path(destination, below);
    const std::size_t name_begin = below.rfind('/') + 1;
    const auto folder = make_folders(destination, std::string_view(below).substr(0, name_begin));
    if (!folder) return Error{0, std::string(parent_path(to_path)) + ": " + folder.error().message};
    auto error =
        Move(context, *kept, *moved, {folder->get(), below.substr(name_begin)}, to_path).run();
    if (error && error->code == EEXIST) return Error{0, to_path + " exists already"};
    return error;
}

}  // namespace fhash::dedup
