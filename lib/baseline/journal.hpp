#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/notice.hpp"
#include "entry/entry.hpp"

namespace fhash {

inline constexpr std::string_view journal_magic = "fhash-journal ";

/// The digests of the files that a run has finished, for the run that resumes it. Hold the lock of
/// the output that it belongs to. Safe from any thread.
class Journal {
public:
    /// Takes up the journal at `path`, or begins one. If the result `is_signed`, one that others
    /// could have written is not believed. Throws if some other file is there.
    Journal(std::string path, AlgorithmList algorithms, bool is_signed, const Notify& notify);
    Journal(const Journal&) = delete;
    ~Journal();

    bool has_earlier_run() const { return !lines_.empty(); }
    /// For a file that has been examined: its content, if it has not changed since.
    Checksums look_up(const Entry& found) const;
    /// Throws if the journal can no longer be written.
    void add(const std::string& path, const FileStatus& status, const Checksums& checksums);
    /// The output is in place.
    void remove();

private:
    std::string header() const;
    void load(std::uint64_t size);
    /// The digests on the line at that offset, if it has that key.
    Checksums read_line(std::uint64_t offset, std::string_view key) const;
    /// For the file whose line is at that offset.
    Checksums with_checkpoints(const Checksums& checksums, std::uint64_t offset,
                               const std::string& key, std::uint64_t size) const;
    void keep_writing();
    void stop();

    std::string path_;
    AlgorithmList algorithms_;
    std::size_t line_size_;
    Fd file_;
    std::vector<std::pair<std::uint64_t, std::uint64_t>>
        lines_;  // the start of each key, and where

    std::mutex mutex_;
    std::condition_variable stopping_;
    std::string pending_;
    std::optional<Error> error_;
    bool stops_ = false;
    std::thread writer_;
};

}  // namespace fhash
