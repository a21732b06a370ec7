#pragma once

#include <set>

#include "dedup/file_list.hpp"
#include "entry/scope.hpp"
#include "fs/extents.hpp"
#include "fs/separate_copies.hpp"
#include "pipeline/executor.hpp"
#include "pipeline/stability.hpp"

namespace fhash::dedup {

struct FileSet {
    std::vector<std::string> operands;
    /// How many of them, at the end, come from --files-from, and so were not picked by the user.
    std::size_t listed_operands = 0;
    std::vector<std::string> manifests;
    /// There are no operands: the manifests' entries are the files.
    bool is_offline = false;
    WalkOptions walk;
    std::uint64_t min_size = 0;
    std::vector<std::string> keep;
    /// What the run writes, and so leaves out: files, and the real path of a folder.
    std::vector<std::string> own_files;
    std::string own_folder;
    /// Files are to be changed, so what belongs to a manifest is left out.
    bool is_for_apply = false;
    bool assume_separate = false;
};

Error changed_since_read(const File& file);

/// The files of one run, in the order of the operands and then of their paths.
class Inventory {
public:
    /// Throws a Failure if a --keep pattern matches nothing.
    Inventory(Executor& executor, const FileSet& selection, std::uint64_t memory);
    Inventory(Executor& executor, FileList files, bool assume_separate)
        : executor_(executor), files_(std::move(files)), separate_copies_(assume_separate) {}

    Executor& executor() const { return executor_; }
    ReadContext& context() const { return executor_.context(); }
    FileList& files() { return files_; }
    const FileList& files() const { return files_; }
    Volumes& volumes() { return volumes_; }

    SeparateCopies& separate_copies() { return separate_copies_; }

    /// The user has named this operand, which counts if it is a folder.
    void add_named_folder(const std::string& operand);
    /// The nearest folder above this real path that the user has named; else the current one.
    std::string_view named_folder_of(std::string_view real) const;
    /// For --apply: the folders in which the walk met temporary files of fhash.
    const std::vector<Location>& folders_with_leftovers() const { return folders_with_leftovers_; }

    /// Opens the file only if it is the first on its device. Safe from any thread.
    Result<Volume> volume_of(Resolver& resolver, const File& file);
    /// Of the files that have not failed.
    std::uint64_t count() const { return files_.size() - failed_count_; }
    std::uint64_t bytes() const { return files_.position(files_.size()) - failed_bytes_; }

    /// The files are known only from manifests, and are never looked at.
    bool is_offline() const { return is_offline_; }
    /// A pattern has missed what it was likely meant to leave out.
    bool has_misread_excludes() const { return has_misread_excludes_; }

    /// Names the file and the cause.
    void fail(const File& file, const Error& error);

    /// Some of what counts as reclaimable takes less space than its length.
    std::atomic<bool> has_compressed_data{false};

private:
    using Take = std::function<void(File&)>;

    static std::string current_folder();
    void walk(const FileSet& selection, const Take& take);

    Executor& executor_;
    FileList files_;
    Volumes volumes_;
    SeparateCopies separate_copies_;
    std::string here_ = current_folder();
    std::set<std::string, std::less<>> named_folders_;  // real paths
    std::vector<Location> folders_with_leftovers_;
    std::uint64_t failed_count_ = 0;
    std::uint64_t failed_bytes_ = 0;
    bool is_offline_ = false;
    bool has_misread_excludes_ = false;
};

/// Fails unless the file is still as the walk saw it.
Result<OpenFile> open_unchanged(Resolver& resolver, const File& file);
/// The weaker test for a file that we are changing, since that itself moves its ctime.
bool is_unwritten(const FileStatus& now, const File& file);

}  // namespace fhash::dedup
