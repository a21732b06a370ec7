#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"

namespace fhash::coreutils {

/// Results on standard output, messages on standard error, and the exit code.
///
/// Lines are gathered into writes that a pipe keeps whole, so that processes which share one, as
/// under xargs -P, never break each other's lines. A message never overtakes a result.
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
    /// Standard input could not be read. If it was not even open, that is said again at the end.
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
