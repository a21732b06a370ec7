#include "app/coreutils/gnu_output.hpp"

#include <unistd.h>

#include <climits>
#include <cstdlib>

#include "app/coreutils/quoting.hpp"
#include "fs/fd.hpp"

namespace fhash::coreutils {

GnuOutput::GnuOutput(std::string program, bool nul_terminated)
    : program_(std::move(program)), nul_terminated_(nul_terminated) {}

void GnuOutput::print(std::string_view line) {
    if (pending_.size() + line.size() > PIPE_BUF) flush();
    pending_ += line;
}

void GnuOutput::flush() {
    if (pending_.empty()) return;
    if (auto error = write_all(STDOUT_FILENO, bytes_of(pending_))) write_error_ = std::move(error);
    pending_.clear();
}

void GnuOutput::say(const std::string& message) {
    flush();
    if (write_all(STDERR_FILENO, bytes_of(program_ + ": " + message + '\n'))) failed_ = true;
}

void GnuOutput::say_of(std::string_view name, const std::string& message) {
    say(shell_quoted(name) + ": " + message);
}

void GnuOutput::fail(const std::string& message) {
    say(message);
    failed_ = true;
}

void GnuOutput::fail_on(std::string_view name, const std::string& message) {
    say_of(name, message);
    failed_ = true;
}

void GnuOutput::note_input_error(const Error& error) {
    if (error.code == EBADF) closed_input_ = error;
}

int GnuOutput::finish() {
    if (closed_input_) fail("standard input: " + closed_input_->message);
    flush();
    // Some file systems report a failed write only on close.
    if (close(STDOUT_FILENO) != 0) {
        fail("write error: " + Error::last().message);
    } else if (write_error_) {
        // GNU prints the cause only if the failure recurs when it closes standard output.
        const bool with_cause = nul_terminated_ || write_error_->code == EBADF;
        fail(with_cause ? "write error: " + write_error_->message : "write error");
    }
    return failed_ ? EXIT_FAILURE : EXIT_SUCCESS;
}

}  // namespace fhash::coreutils
