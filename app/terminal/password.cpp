#include "app/terminal/password.hpp"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include "fs/fd.hpp"
#include "fs/interrupts.hpp"

namespace fhash::app {
namespace {

/// Turns a terminal's echo off, and on again even after Ctrl-C.
class EchoGuard {
public:
    explicit EchoGuard(const std::string& prompt)
        : is_terminal_(tcgetattr(STDIN_FILENO, &saved_) == 0) {
        if (!is_terminal_) return;
        termios hidden = saved_;
        hidden.c_lflag = (hidden.c_lflag & ~ECHO) | ECHONL;
        tcsetattr(STDIN_FILENO, TCSANOW, &hidden);
        (void)write_all(STDERR_FILENO, bytes_of(prompt));
    }
    EchoGuard(const EchoGuard&) = delete;
    ~EchoGuard() {
        if (is_terminal_) tcsetattr(STDIN_FILENO, TCSANOW, &saved_);
    }

private:
    DeferInterrupts until_restored_;
    termios saved_{};
    bool is_terminal_;
};

}  // namespace

std::string ask_password(const std::string& prompt) {
    constexpr std::size_t longest = 1023;  // as in minisign
    const EchoGuard hidden(prompt);
    std::string password;
    // A byte at a time, so that the next line stays unread for the next prompt.
    for (std::uint8_t byte = 0; !DeferInterrupts::pending();) {
        pollfd input{STDIN_FILENO, POLLIN, 0};
        if (poll(&input, 1, 100) == 0 || DeferInterrupts::pending()) continue;
        const bool ended = read_some(STDIN_FILENO, {&byte, 1}).or_fail("the password") == 0;
        if (ended && password.empty())
            throw Failure("a password is needed, but standard input is empty");
        if (ended || byte == '\n') break;
        if (password.size() == longest) throw Failure("the password is too long");
        password += static_cast<char>(byte);
    }
    if (password.ends_with('\r')) password.pop_back();
    return password;
}

}  // namespace fhash::app
