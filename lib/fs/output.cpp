#include "fs/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "base/path.hpp"
#include "fs/rename.hpp"

namespace fhash {
namespace {

constexpr std::size_t buffer_size = 64 * kib;
constexpr std::size_t write_behind = 2 * mib;

bool is_standard_output(const FileStatus& status) {
    const auto standard = status_of(STDOUT_FILENO);
    return standard && standard->id == status.id;
}

}  // namespace

Output::Output(std::string path, unsigned mode) : path_(std::move(path)) {
    if (path_ != "-") {
        const auto old = status_of(path_);
        if (!old && old.error().code != ENOENT) fail(old.error());
        if (path_.ends_with('/')) fail(Error::system(EISDIR));
        if (!old) {
            target_ = real_folder_path(path_).or_fail(path_);
            // The umask or the folder's default ACL decides. An empty file shows how.
            open_temporary(mode);
            permissions_ = Metadata::permissions_of(temporary_path()).or_fail(path_);
        } else if (old->type != FileType::file) {
            owned_ = Fd::open(path_, O_WRONLY).or_fail(path_);
        } else if (!is_standard_output(*old)) {
            target_ = real_path(path_).or_fail(path_);
            permissions_ = Metadata::permissions_of(target_).or_fail(path_);
        }
    }
    if (!target_.empty()) {
        open_temporary(0600);
        if (const auto error = apply_metadata(owned_.get(), {permissions_.uid, permissions_.gid},
                                              Fidelity::best_effort))
            fail(*error);
        group_ = status_of(owned_.get()).or_fail(path_).gid;
    }
    if (owned_) fd_ = owned_.get();
    terminal_ = !is_file() && isatty(fd_) == 1;
}

void Output::open_temporary(unsigned mode) {
    const DeferInterrupts until_registered;
    owned_ = Fd();
    temporary_.reset();
    std::string temporary = temporary_path_for(target_);
    owned_ = Fd::open(temporary, O_WRONLY | O_CREAT | O_EXCL, mode).or_fail(path_);
    temporary_.emplace(std::move(temporary));
}

std::string Output::location() const { return is_file() ? target_ : path_of_open_file(fd_); }

void Output::fail(const Error& error) const {
    const std::string subject = "cannot write " + (path_ == "-" ? "standard output" : path_);
    if (error.code == EPIPE) throw OutputClosed(subject, error);
    throw Failure(subject, error);
}

void Output::write(std::string_view text) {
    if (text.size() >= buffer_size) {
        flush();
        return write_through(text);
    }
    buffer_ += text;
    if (buffer_.size() >= buffer_size || terminal_) flush();
}

void Output::flush() {
    std::string text = std::exchange(buffer_, {});  // a failed write is not tried again
    write_through(text);
    buffer_ = std::move(text.erase());
}

void Output::write_through(std::string_view text) {
    for (const auto& observer : observers_) observer(bytes_of(text));
    if (const auto error = write_all(fd_, bytes_of(text))) fail(*error);
    // The disk then works while we do, and the final sync has little to wait for.
    if (is_file() && (unsynced_ += text.size()) >= write_behind) {
        sync_file_range(fd_, 0, 0, SYNC_FILE_RANGE_WRITE);
        unsynced_ = 0;
    }
}

void Output::sync() {
    flush();
    if (!owned_) return;
    if (is_file()) {
        if (const auto error = apply_metadata(fd_, permissions_, Fidelity::best_effort))
            fail(*error);
        if (const auto error = attempt([&] { return fsync(fd_); })) fail(*error);
    }
    fd_ = -1;
    if (const auto error = owned_.close()) fail(*error);
}

void Output::commit() {
    sync();
    if (!temporary_) return;
    const DeferInterrupts until_in_place;
    const std::string temporary = temporary_->path();
    temporary_->keep();
    if (const auto error = replace_file({AT_FDCWD, temporary}, {AT_FDCWD, target_})) fail(*error);
    sync_folder_of(target_);
}

void rename_durably(const std::string& from, const std::string& to) {
    if (const auto error = rename_over({AT_FDCWD, from}, {AT_FDCWD, to}))
        throw Failure("cannot write " + to, *error);
    sync_folder_of(to);
}

void sync_folder_of(const std::string& path) {
    if (const auto error = sync_folder(AT_FDCWD, std::string(parent_path(path))))
        throw Failure("cannot write " + path, *error);
}

std::string scratch_folder() {
    const char* const folder = std::getenv("TMPDIR");
    return folder != nullptr && *folder != '\0' ? folder : "/var/tmp";
}

Result<Fd> open_scratch_file() {
    auto file = Fd::open(scratch_folder(), O_RDWR | O_TMPFILE | O_EXCL, 0600);
    if (file || file.error().code != EOPNOTSUPP) return file;
    const DeferInterrupts until_unlinked;
    const std::string path = temporary_path_for(join_path(scratch_folder(), "scratch"));
    file = Fd::open(path, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (file && unlink(path.c_str()) != 0) return Error::last();
    return file;
}

std::string_view shortened_name(std::string_view name, std::size_t size) {
    while (size > 0 && size < name.size() && (name[size] & 0xc0) == 0x80) --size;
    return name.substr(0, size);
}

std::string temporary_prefix(std::string_view name) {
    constexpr std::size_t longest = 96;  // eCryptfs allows only 143 bytes in all
    std::string prefix = "." + std::string(shortened_name(name, longest));
    if (name.size() > longest)
        prefix += '~' + std::to_string(std::hash<std::string_view>()(name) & UINT32_MAX);
    return prefix.append(temporary_mark);
}

bool is_temporary_name(std::string_view name) {
    return name.starts_with('.') && name.find(temporary_mark) != name.npos;
}

std::string temporary_path_for(const std::string& path) {
    const std::string unique =
        std::to_string(getpid()) + "-" + std::to_string(Timestamp::now().nanoseconds);
    return join_path(parent_path(path), temporary_prefix(base_name(path)) + unique);
}

}  // namespace fhash
