#pragma once

#include "entry/scope.hpp"
#include "fs/extents.hpp"
#include "pipeline/executor.hpp"
#include "pipeline/stability.hpp"

namespace fhash::dedup {

/// A regular file or block device, however many routes lead to it.
struct File {
    Location location;
    /// As the walk saw it; any other version is a failure. A device has its true size here.
    FileStatus status;
    /// Its other hard links, as far as the walk met them.
    std::vector<Location> other_names;
    /// The sizes of all earlier files, so that one number can name any byte of the scan.
    std::uint64_t position = 0;
    /// It matches nothing, and counts in no figure.
    bool failed = false;

    const std::string& path() const { return location.path; }
    bool is_device() const { return status.type == FileType::block_device; }
};

struct FileSet {
    std::vector<std::string> operands;
    WalkOptions walk;
    std::uint64_t min_size = 0;
};

Error changed_since_read(const File& file);

/// The files of one run, in the order of the operands and then of their paths.
class Inventory {
public:
    Inventory(Executor& executor, const FileSet& selection);

    Executor& executor() const { return executor_; }
    ReadContext& context() const { return executor_.context(); }
    std::vector<File>& files() { return files_; }
    const std::vector<File>& files() const { return files_; }
    Volumes& volumes() { return volumes_; }

    /// Opens the file only if it is the first on its device. Safe from any thread.
    Result<Volume> volume_of(Resolver& resolver, const File& file);
    /// Of the files that have not failed.
    std::uint64_t count() const;
    std::uint64_t bytes() const;

    /// A pattern has missed what it was likely meant to leave out.
    bool has_misread_excludes() const { return has_misread_excludes_; }

    /// Names the file and the cause.
    void fail(File& file, const Error& error) const;

private:
    void walk(const FileSet& selection);
    void merge_routes();

    Executor& executor_;
    std::vector<File> files_;
    Volumes volumes_;
    bool has_misread_excludes_ = false;
};

/// The index of the file that holds the byte at this position of the scan.
std::size_t file_at(std::span<const File> files, std::uint64_t position);

/// Fails unless the file is still as the walk saw it.
Result<OpenFile> open_unchanged(Resolver& resolver, const File& file);
/// The weaker test for a file that we are changing, since that itself moves its ctime.
bool is_unwritten(const FileStatus& now, const File& file);

}  // namespace fhash::dedup
