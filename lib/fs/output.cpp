#include "fs/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "base/path.hpp"
#include "fs/status.hpp"
#include "fs/swap.hpp"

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
            mode_ = open_temporary(mode).mode & 0777;
            group_ = open_temporary(0600).gid;
        } else if (old->type != FileType::file) {
            owned_ = Fd::open(path_, O_WRONLY).or_fail(path_);
        } else if (!is_standard_output(*old)) {
            target_ = real_path(path_).or_fail(path_);
            open_temporary(0600);
            if (const auto error = copy_permissions(target_, *old, owned_.get())) fail(*error);
            const FileStatus copied = status_of(owned_.get()).or_fail(path_);
            mode_ = copied.mode & 0777;
            group_ = copied.gid;
            fchmod(owned_.get(), 0600);
        }
    }
    if (owned_) fd_ = owned_.get();
    terminal_ = !is_file() && isatty(fd_) == 1;
}

FileStatus Output::open_temporary(unsigned mode) {
    const DeferInterrupts until_registered;
    owned_ = Fd();
    temporary_.reset();
    std::string temporary = temporary_path_for(target_);
    owned_ = Fd::open(temporary, O_WRONLY | O_CREAT | O_EXCL, mode).or_fail(path_);
    temporary_.emplace(std::move(temporary));
    return status_of(owned_.get()).or_fail(path_);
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
    if (is_file()) fchmod(fd_, mode_);  // if it fails, the file stays private
    if (is_file() && retry([&] { return fsync(fd_); }) != 0) fail(Error::last());
    fd_ = -1;
    if (const auto error = owned_.close()) fail(*error);
}

void Output::commit() {
    sync();
    if (!temporary_) return;
    const DeferInterrupts until_in_place;
    const std::string temporary = temporary_->path();
    temporary_->keep();
    if (const auto error = rename_over(AT_FDCWD, temporary, target_)) fail(*error);
    sync_folder_of(target_);
}

std::optional<Error> copy_permissions(const std::string& from, const FileStatus& status, int to,
                                      unsigned added_mode) {
    const auto is_unsupported = [] {
        return errno == EPERM || errno == EACCES || errno == ENOTSUP || errno == ENOSYS ||
               errno == EINVAL;
    };
    // Only root can give a file away. If the group cannot stay, neither may its rights.
    const bool same_group = fchown(to, status.uid, status.gid) == 0 ||
                            fchown(to, static_cast<uid_t>(-1), status.gid) == 0;

    constexpr const char* acl_name = "system.posix_acl_access";
    std::string acl(64 * kib, '\0');
    const ssize_t acl_size = getxattr(from.c_str(), acl_name, acl.data(), acl.size());
    if (acl_size < 0 && errno != ENODATA && !is_unsupported()) return Error::last();
    if (acl_size > 0 && fsetxattr(to, acl_name, acl.data(), acl_size, 0) != 0) return Error::last();
    if (acl_size <= 0) fremovexattr(to, acl_name);  // one that the folder has handed down

    const unsigned mode = (status.mode & (same_group ? 0777 : 0707)) | added_mode;
    if (retry([&] { return fchmod(to, mode); }) != 0 && !is_unsupported()) return Error::last();
    return std::nullopt;
}

void rename_durably(const std::string& from, const std::string& to) {
    if (retry([&] { return std::rename(from.c_str(), to.c_str()); }) != 0)
        throw Failure("cannot write " + to, Error::last());
    sync_folder_of(to);
}

void sync_folder_of(const std::string& path) {
    const auto fail = [&](const Error& error) { throw Failure("cannot write " + path, error); };
    // A drop box cannot be opened, and some file systems cannot sync a folder.
    const auto folder = Fd::open(std::string(parent_path(path)), O_RDONLY | O_DIRECTORY);
    if (!folder && folder.error().code != EACCES) fail(folder.error());
    if (folder && retry([&] { return fsync(folder->get()); }) != 0 && errno != EINVAL)
        fail(Error::last());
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

std::string temporary_prefix(std::string_view name) {
    constexpr std::size_t kept = 200;  // leaves room within NAME_MAX
    return "." + std::string(name.substr(0, kept)) + std::string(temporary_mark);
}

std::string temporary_path_for(const std::string& path) {
    const std::string unique =
        std::to_string(getpid()) + "-" + std::to_string(Timestamp::now().nanoseconds);
    return join_path(parent_path(path), temporary_prefix(base_name(path)) + unique);
}

}  // namespace fhash
