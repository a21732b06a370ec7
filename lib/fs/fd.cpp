#include "fs/fd.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <thread>

namespace fhash {
namespace {

/// Whoever gave us a standard stream may have left it non-blocking.
template <class Call>
ssize_t blocking(int fd, short event, Call call) {
    while (true) {
        const ssize_t result = retry(call);
        if (result != -1 || errno != EAGAIN) return result;
        pollfd wanted{fd, event, 0};
        if (retry([&] { return poll(&wanted, 1, -1); }) < 0) return -1;
    }
}

}  // namespace

Fd& Fd::operator=(Fd&& other) noexcept {
    const Fd old(std::exchange(fd_, std::exchange(other.fd_, -1)));
    return *this;
}

Fd::~Fd() {
    if (fd_ >= 0) ::close(fd_);
}

Result<Fd> Fd::open_at(int folder, const char* name, int flags, unsigned mode) {
    // An open that must not wait fails on a leased file, but has begun to break the lease. Trying
    // again is safe where a waiting open is not: the name may have become a FIFO's.
    constexpr std::chrono::seconds beyond_lease_break_time{100};
    std::chrono::milliseconds waited{0};
    while (true) {
        const int fd =
            retry([&] { return openat(folder, name, flags | O_CLOEXEC | O_NOCTTY, mode); });
        if (fd >= 0) return Fd(fd);
        if (errno != EWOULDBLOCK || waited > beyond_lease_break_time) return Error::last();
        const auto pause =
            std::min(std::chrono::milliseconds(100), waited / 4 + std::chrono::milliseconds(1));
        std::this_thread::sleep_for(pause);
        waited += pause;
    }
}

Result<Fd> Fd::open(const std::string& path, int flags, unsigned mode) {
    return open_at(AT_FDCWD, path.c_str(), flags, mode);
}

std::optional<Error> Fd::close() {
    if (::close(std::exchange(fd_, -1)) != 0 && errno != EINTR) return Error::last();
    return std::nullopt;
}

Result<std::size_t> read_some(int fd, std::span<std::uint8_t> buffer) {
    const ssize_t got =
        blocking(fd, POLLIN, [&] { return read(fd, buffer.data(), buffer.size()); });
    if (got < 0) return Error::last();
    return static_cast<std::size_t>(got);
}

Result<std::size_t> read_full(int fd, std::span<std::uint8_t> buffer) {
    std::size_t filled = 0;
    while (filled < buffer.size()) {
        const auto got = read_some(fd, buffer.subspan(filled));
        if (!got) return got.error();
        if (*got == 0) break;
        filled += *got;
    }
    return filled;
}

Result<std::size_t> read_full_at(int fd, std::span<std::uint8_t> buffer, std::uint64_t offset) {
    std::size_t filled = 0;
    while (filled < buffer.size()) {
        const ssize_t got = retry([&] {
            return pread(fd, &buffer[filled], buffer.size() - filled,
                         static_cast<off_t>(offset + filled));
        });
        if (got < 0) return Error::last();
        if (got == 0) break;
        filled += got;
    }
    return filled;
}

Result<std::string> read_text_at(int fd, std::size_t size, std::uint64_t offset) {
    std::string text(size, '\0');
    const auto got = read_full_at(fd, writable_bytes_of(text), offset);
    if (!got) return got.error();
    text.resize(*got);
    return text;
}

std::optional<Error> write_all(int fd, Bytes bytes) {
    while (!bytes.empty()) {
        const ssize_t put =
            blocking(fd, POLLOUT, [&] { return write(fd, bytes.data(), bytes.size()); });
        if (put <= 0) return put < 0 ? Error::last() : Error::system(EIO);
        bytes = bytes.subspan(put);
    }
    return std::nullopt;
}

std::optional<Error> write_all_at(int fd, Bytes bytes, std::uint64_t offset) {
    while (!bytes.empty()) {
        const ssize_t put = retry(
            [&] { return pwrite(fd, bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
        if (put <= 0) return put < 0 ? Error::last() : Error::system(EIO);
        bytes = bytes.subspan(put);
        offset += put;
    }
    return std::nullopt;
}

Result<std::string> read_file(const std::string& path, std::size_t limit) {
    const auto fd = Fd::open(path, O_RDONLY);
    if (!fd) return fd.error();
    std::string content;
    std::array<std::uint8_t, 16 * kib> buffer;
    while (content.size() <= limit) {
        const auto got = read_some(fd->get(), buffer);
        if (!got) return got.error();
        if (*got == 0) return content;
        content += text_of(Bytes(buffer).first(*got));
    }
    return Error::system(EFBIG);
}

}  // namespace fhash
