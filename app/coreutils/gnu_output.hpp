#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"

namespace fhash::coreutils {

/// Results on standard output, messages on standard error, and the exit code.
///
/// Lines are batched into atomic writes of up to PIPE_BUF bytes, so that processes that share a
/// pipe, as under xargs -P, never split each other's lines. Results are flushed before a message.
class GnuOutput {
public:
    GnuOutput(std::string program, bool nul_terminated);

    /// `line` includes its terminator.
    void print(std::string_view line);
    void flush();

    void say(const std::string& message);
    void say_of(std::string_view name, const std::string& message);
    /// Like say, and the run fails.
    void fail(const std::string& message);
    void fail_on(std::string_view name, const std::string& message);
    void fail_silently() { failed_ = true; }
    /// Standard input could not be read. If it was closed, finish() reports that again.
    void note_input_error(const Error& error);

    /// Returns the exit code.
    int finish();

private:
    std::string program_;
    bool nul_terminated_;
    std::string pending_;
    std::optional<Error> write_error_;
    std::optional<Error> closed_input_;
    bool failed_ = false;
};

}  // namespace fhash::coreutils
