// File descriptors, and the loops that system calls on them need.
#pragma once

#include <cerrno>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace fhash {

/// Repeats a system call that a signal has interrupted.
template <class Call>
auto retry(Call call) {
    while (true) {
        const auto result = call();
        if (result != -1 || errno != EINTR) return result;
    }
}

/// The same for a call that returns only 0 or -1.
template <class Call>
[[nodiscard]] std::optional<Error> attempt(Call call) {
    return retry(call) >= 0 ? std::nullopt : std::optional(Error::last());
}

class Fd {
public:
    Fd() = default;
    explicit Fd(int fd) : fd_(fd) {}
    Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
    Fd& operator=(Fd&& other) noexcept;
    ~Fd();

    /// openat(2), never inherited and never a controlling terminal.
    static Result<Fd> open_at(int folder, const char* name, int flags, unsigned mode = 0);
    static Result<Fd> open(const std::string& path, int flags, unsigned mode = 0);

    int get() const { return fd_; }
    explicit operator bool() const { return fd_ >= 0; }
    /// For written files, where a failed close means lost data.
    std::optional<Error> close();

private:
    int fd_ = -1;
};

/// Waits for at least one byte. Returns 0 only at the end.
Result<std::size_t> read_some(int fd, std::span<std::uint8_t> buffer);
/// Fills the buffer unless the input ends first.
Result<std::size_t> read_full(int fd, std::span<std::uint8_t> buffer);
Result<std::size_t> read_full_at(int fd, std::span<std::uint8_t> buffer, std::uint64_t offset);
/// Shorter than `size` only at the end of the file.
Result<std::string> read_text_at(int fd, std::size_t size, std::uint64_t offset);
[[nodiscard]] std::optional<Error> write_all(int fd, Bytes bytes);
[[nodiscard]] std::optional<Error> write_all_at(int fd, Bytes bytes, std::uint64_t offset);

/// All of a small file. EFBIG if it is longer than `limit`.
Result<std::string> read_file(const std::string& path, std::size_t limit);

}  // namespace fhash
