// Whether two files are separate copies, so that one outlives the deletion of the other.
#pragma once

#include <map>
#include <mutex>

#include "fs/status.hpp"
#include "fs/storage.hpp"

namespace fhash {

/// What tells one stored file from another.
struct StoredFile {
    /// Null for a recorded file that was not found.
    const Storage* storage = nullptr;
    FileId id;
    std::int64_t mtime_seconds = 0;
    std::uint64_t ctime_nanoseconds = 0;
    /// A hash of its case-folded path within its file system. 0 if that is not needed, or not
    /// known.
    std::uint64_t path_hash = 0;
};

/// Only yes permits anything.
enum class Separate : std::uint8_t { no, unknown, yes };

struct Separation {
    Separate answer = Separate::yes;
    /// Unless yes: a clause for a message that has named both, such as "they are one file".
    std::string_view reason;
};

/// The whole decision, for two files of equal content or two folders. It touches no file.
Separation judge_separation(const StoredFile& a, const StoredFile& b);

/// Safe from any thread.
class SeparateCopies {
public:
    /// `assume_separate` is the user's word, which turns unknown into yes.
    explicit SeparateCopies(bool assume_separate) : assume_separate_(assume_separate) {}

    /// `status` is that of `path`, with links followed. The result is valid while this object is.
    /// Each device is looked up once; only where inode numbers do not tell is `path` resolved.
    StoredFile locate(const std::string& path, const FileStatus& status);
    Separation compare(const StoredFile& a, const StoredFile& b) const;

private:
    const Storage& storage_of(const std::string& path, std::uint64_t device);

    bool assume_separate_;
    std::mutex mutex_;
    std::map<std::uint64_t, Storage> by_device_;
};

/// Such as "A and B are not separate copies: they are one file". For unknown, it names the option.
std::string describe_separation(std::string_view a, std::string_view b,
                                const Separation& separation);

}  // namespace fhash
