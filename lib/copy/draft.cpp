#include "copy/draft.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "pipeline/file_reader.hpp"

namespace fhash::copy {
namespace {

// The disk works while we do.
constexpr std::uint64_t write_behind = 4 * mib;

Result<Fd> create_draft(const Location& location) {
    // It keeps the last folder open, and most files are small.
    thread_local Resolver resolver;
    const auto at = resolver.locate(location);
    if (!at) return at.error();
    const auto create = [&] {
        return Fd::open_at(at->folder, at->name, O_WRONLY | O_CREAT | O_EXCL, 0600);
    };
    auto file = create();
    if (file || file.error().code != EEXIST) return file;
    unlinkat(at->folder, at->name, 0);
    return create();
}

/// Lanes write many files at once, which would else be scattered over the disk.
std::optional<Error> reserve_room(const Fd& file, std::uint64_t size) {
    auto error = attempt(
        [&] { return fallocate(file.get(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size)); });
    return error && (error->code == ENOSPC || error->code == EFBIG) ? error : std::nullopt;
}

}  // namespace

std::optional<Error> give_metadata(int fd, Metadata metadata, bool& lost_attributes) {
    auto error = apply_metadata(fd, metadata, Fidelity::best_effort);
    if (!error || error->code != ENOTSUP || metadata.xattrs.empty()) return error;
    lost_attributes = true;
    std::erase_if(metadata.xattrs,
                  [](const auto& xattr) { return xattr.first.starts_with("user."); });
    return apply_metadata(fd, metadata, Fidelity::best_effort);
}

void DraftWriter::begin(std::uint64_t size) {
    has_begun_ = true;
    written_ = flushed_ = 0;
    for (Draft& draft : drafts) {
        draft.file = Fd();
        auto file = create_draft(draft.location);
        draft.error = file ? std::nullopt : std::optional(file.error());
        if (!file) continue;
        draft.file = std::move(*file);
        if (size >= mib && !is_sparse) draft.error = reserve_room(draft.file, size);
    }
}

void DraftWriter::take(const Window& window) {
    if (window.data == nullptr) return;
    written_ = window.range.end;
    const Range behind{flushed_, written_ / write_behind * write_behind};
    for (Draft& draft : drafts) {
        if (!draft.error)
            draft.error = write_all_at(draft.file.get(), window.bytes(), window.range.begin);
        if (!draft.error && behind.size() > 0)
            sync_file_range(draft.file.get(), static_cast<off_t>(behind.begin),
                            static_cast<off_t>(behind.size()), SYNC_FILE_RANGE_WRITE);
    }
    flushed_ = behind.end;
}

void DraftWriter::finish(const ReadResult& source) {
    for (Draft& draft : drafts) {
        const int fd = draft.file.get();
        if (!has_begun_ || source.error || !source.status) {
            draft.file = Fd();
            continue;
        }
        const FileStatus& status = *source.status;
        if (!draft.error && written_ != status.size)
            draft.error = attempt([&] { return ftruncate(fd, static_cast<off_t>(status.size)); });
        if (!draft.error)
            draft.error = give_metadata(
                fd, {status.uid, status.gid, status.mode, status.mtime, source.xattrs},
                draft.lost_attributes);
        if (!draft.error && draft.needs_own_sync) draft.error = attempt([&] { return fsync(fd); });
        if (!draft.error) draft.error = draft.file.close();
        draft.file = Fd();
    }
}

}  // namespace fhash::copy
