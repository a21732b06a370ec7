#include "parity/record.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <tuple>

#include "base/path.hpp"
#include "fs/rename.hpp"

namespace fhash::parity {

std::string unique_name(std::string_view prefix) {
    static std::atomic<unsigned> count{0};
    const Timestamp now = Timestamp::now();
    return fmt::format("{}{:x}{:08x}{:x}", prefix, now.seconds, now.nanoseconds, count++);
}

Record::Record(ReadContext& context, OpenFile file, std::uint64_t offset,
               std::uint64_t content_size, ParityShare share)
    : reader_(std::make_unique<SalvageReader>(context, std::move(file))),
      offset_(offset),
      share_(share),
      layouts_(segments_of(content_size, share)) {}

bool Record::is_some_parity(ReadContext& context, OpenFile file, Range part, ParityShare share) {
    Range segment;
    for (std::uint64_t at = part.begin; at < part.end;) {
        const auto header = read_text_at(file.fd.get(), Layout::header_size, at);
        const auto next = header ? Layout::range_in(*header) : std::nullopt;
        if (!next || next->begin != segment.end) return false;
        segment = *next;
        at += layout_of(segment, share).stored_size();
    }
    // Version 1 is a little shorter.
    const std::uint64_t size = stored_size(segment.end, share);
    return size > 0 && size >= part.size() && size < part.size() + mib &&
           Record(context, std::move(file), part.begin, segment.end, share).is_intact();
}

Segment Record::segment(std::size_t index) {
    std::string stored(layouts_[index].stored_size(), '\0');
    reader_->read(offset_ + index * layouts_.front().stored_size(),
                  writable_bytes_of(stored));  // all but the last are alike
    return Segment::read(layouts_[index].range, share_, std::move(stored));
}

bool Record::is_intact() {
    std::uint64_t size = 0;
    for (std::size_t i = 0; i < layouts_.size(); ++i) {
        const Segment stored = segment(i);
        if (!stored.is_intact()) return false;
        size += stored.layout().stored_size();
    }
    return reader_->bad_sectors().empty() && (offset_ > 0 || size == reader_->file().status.size);
}

void Draft::append(std::string bytes) {
    constexpr std::size_t largest_in_a_pack = 64 * kib;
    size_ += bytes.size();
    bytes_ = bytes_.empty() ? std::move(bytes) : bytes_ + bytes;
    if (temporary_ || bytes_.size() > largest_in_a_pack) write_out();
}

void Draft::write_out() {
    if (!temporary_) {
        const DeferInterrupts until_registered;
        std::string path = join_path(folder_, unique_name(draft_prefix));
        file_ =
            Fd::open(path, O_WRONLY | O_CREAT | O_EXCL, 0600).or_fail("cannot write " + folder_);
        temporary_.emplace(std::move(path));
    }
    if (const auto error = write_all(file_.get(), bytes_of(bytes_)))
        throw Failure("cannot write " + folder_, *error);
    std::string().swap(bytes_);
}

void Draft::store_as(const std::string& name, const Owners& owners) {
    write_out();
    // What root adds from cron stays readable to the folder's owner, unless it gives away another
    // user's file. Only root can do this.
    const FileStatus folder = status_of(folder_).or_fail(folder_);
    if (owners == Owners{folder.uid})
        std::ignore = attempt([&] { return fchown(file_.get(), folder.uid, folder.gid); });
    auto error = attempt([&] { return fdatasync(file_.get()); });
    if (!error) error = file_.close();
    if (error) throw Failure("cannot write " + folder_, *error);
    // NOLINTBEGIN(bugprone-unchecked-optional-access): write_out() has made it
    const DeferInterrupts until_in_place;
    error = replace_file({AT_FDCWD, temporary_->path()}, {AT_FDCWD, join_path(folder_, name)});
    temporary_->keep();
    // NOLINTEND(bugprone-unchecked-optional-access)
    if (error) throw Failure("cannot write " + folder_, *error);
}

}  // namespace fhash::parity
