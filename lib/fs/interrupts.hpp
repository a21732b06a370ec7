// What happens on SIGINT, SIGTERM, SIGHUP and SIGPIPE: temporary files go, then the process dies
// of that signal, as its parent expects.
#pragma once

#include <string>

namespace fhash {

/// Holds those signals back. One that came meanwhile acts when the last of these ends or, should
/// that be stalled, after most of a second: what is done meanwhile must survive a kill too.
class DeferInterrupts {
public:
    DeferInterrupts();
    DeferInterrupts(const DeferInterrupts&) = delete;
    ~DeferInterrupts();

    static bool pending();
};

/// A file that is removed when this object ends or the process is interrupted, unless it is kept.
/// Make the file and this object under one DeferInterrupts.
class TemporaryName {
public:
    explicit TemporaryName(std::string path);
    TemporaryName(const TemporaryName&) = delete;
    ~TemporaryName();

    const std::string& path() const { return path_; }
    /// It has been renamed, or is to stay.
    void keep();

private:
    std::string path_;
};

}  // namespace fhash
